//! Saves the graph, so that a search can go on after it was stopped or killed.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use byteorder::{LE, ReadBytesExt, WriteBytesExt};

use super::graph::{Graph, Node};
use crate::format::summed;
use crate::proof::format::{move_code, move_of_code};
use crate::proof::{Key, Line, Strategy, write_atomically};
use crate::rules::{Color, Rules};

pub(crate) struct Checkpoint {
    path: PathBuf,
    heading: String,
}

impl Checkpoint {
    /// Its name starts with `beside`, and differs from one search to another.
    pub(crate) fn new(beside: &Path, rules: Rules, line: &Line, winner: Color) -> Checkpoint {
        // The key shows whether positions still hash as they did.
        let (start, moves, key) = (line.start, &line.moves, Key::of(&line.start).0);
        let heading = format!("antitb checkpoint 1 {rules} {winner} {start} {moves:?} {key:?}");
        let mut path = beside.as_os_str().to_owned();
        path.push(format!(".{:08x}.checkpoint", crc32fast::hash(heading.as_bytes())));
        Checkpoint { path: path.into(), heading }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn save(&self, graph: &Graph) -> io::Result<()> {
        write_atomically(&self.path, |file| {
            summed::write(file, &self.heading, |out| write_graph(out, graph))
        })
    }

    pub(super) fn load(&self) -> io::Result<Graph> {
        read_graph(&mut summed::open(&self.path, &self.heading)?)
    }
}

fn write_graph(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    let Graph { nodes, edges, transpositions, strategies, job_nodes, .. } = graph;
    for count in
        [*job_nodes, nodes.len(), edges.len(), transpositions.len(), strategies.all().len()]
    {
        out.write_u32::<LE>(count as u32)?;
    }
    for node in nodes {
        out.write_u64::<LE>(node.work)?;
        node.numbers.into_iter().try_for_each(|number| out.write_f32::<LE>(number))?;
        out.write_u32::<LE>(node.first)?;
        out.write_u16::<LE>(node.edges)?;
    }
    for &(mv, node) in edges {
        out.write_u16::<LE>(move_code(mv))?;
        out.write_u32::<LE>(node)?;
    }
    for (&Key([a, b, c]), &node) in transpositions {
        [a, b, c, node].into_iter().try_for_each(|word| out.write_u32::<LE>(word))?;
    }
    for strategy in strategies.all() {
        out.write_u16::<LE>(strategies.edges(strategy).len() as u16)?;
        for &(mv, next) in strategies.edges(strategy) {
            out.write_u16::<LE>(move_code(mv))?;
            out.write_u32::<LE>(next.0)?;
        }
    }
    Ok(())
}

fn read_graph(file: &mut impl Read) -> io::Result<Graph> {
    let mut counts = [0; 5];
    file.read_u32_into::<LE>(&mut counts)?;
    let [job_nodes, nodes, edges, transpositions, strategies] = counts;
    let mut graph = Graph { job_nodes: job_nodes as usize, ..Graph::default() };
    for _ in 0..nodes {
        graph.nodes.push(Node {
            work: file.read_u64::<LE>()?,
            numbers: [file.read_f32::<LE>()?, file.read_f32::<LE>()?],
            first: file.read_u32::<LE>()?,
            edges: file.read_u16::<LE>()?,
            busy: 0,
        });
    }
    for _ in 0..edges {
        graph.edges.push((move_of_code(file.read_u16::<LE>()?), file.read_u32::<LE>()?));
    }
    for _ in 0..transpositions {
        let mut key = Key::default();
        file.read_u32_into::<LE>(&mut key.0)?;
        graph.transpositions.insert(key, file.read_u32::<LE>()?);
    }
    let mut edges = Vec::new();
    for _ in 0..strategies {
        edges.clear();
        for _ in 0..file.read_u16::<LE>()? {
            edges.push((move_of_code(file.read_u16::<LE>()?), Strategy(file.read_u32::<LE>()?)));
        }
        graph.strategies.append(&edges);
    }
    Ok(graph)
}
