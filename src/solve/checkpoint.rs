//! Saves the graph, so that a search can go on after it was stopped or killed.
//!
//! The file is a heading that names the search, the graph's four arrays, and a CRC-32 of all that.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use byteorder::{LE, ReadBytesExt, WriteBytesExt};

use super::graph::{Graph, Node};
use crate::proof::format::{move_code, move_of_code};
use crate::proof::{Key, Line, Strategy, write_atomically};
use crate::rules::{Color, Rules};

pub(crate) struct Checkpoint {
    path: PathBuf,
    heading: String,
}

struct Summing<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Checkpoint {
    /// Its name starts with `beside`, and differs from one search to another.
    pub(crate) fn new(beside: &Path, rules: Rules, line: &Line, winner: Color) -> Checkpoint {
        // The key shows whether positions still hash as they did.
        let (start, moves, key) = (line.start, &line.moves, Key::of(&line.start).0);
        let heading = format!("antitb checkpoint 1 {rules} {winner} {start} {moves:?} {key:?}\n");
        let mut path = beside.as_os_str().to_owned();
        path.push(format!(".{:08x}.checkpoint", crc32fast::hash(heading.as_bytes())));
        Checkpoint { path: path.into(), heading }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn save(&self, graph: &Graph) -> io::Result<()> {
        write_atomically(&self.path, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, Summing(file, Default::default()));
            out.write_all(self.heading.as_bytes())?;
            write_graph(&mut out, graph)?;
            let Summing(file, sum) = out.into_inner().map_err(io::IntoInnerError::into_error)?;
            file.write_u32::<LE>(sum.finalize())
        })
    }

    pub(super) fn load(&self) -> io::Result<Graph> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(&self.path)?);
        let length = file.get_ref().metadata()?.len().saturating_sub(4);
        let mut summing = Summing(io::sink(), Default::default());
        io::copy(&mut file.by_ref().take(length), &mut summing)?;
        if file.read_u32::<LE>()? != summing.1.finalize() {
            return Err(io::Error::other("it fails its checksum"));
        }
        file.rewind()?;
        let mut heading = String::new();
        file.read_line(&mut heading)?;
        if heading != self.heading {
            return Err(io::Error::other("it belongs to another search"));
        }
        read_graph(&mut file)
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
        out.write_f32::<LE>(node.odds)?;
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
            odds: file.read_f32::<LE>()?,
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
