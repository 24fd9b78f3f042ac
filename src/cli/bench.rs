//! `antitb bench`.

use std::time::Instant;

use antitb_solve::Heuristics;
use antitb_solve::workshop::bench;
use serde_json::json;

use super::output::Output;
use super::{Exit, Failure, Options};

pub(super) fn run(options: &Options) -> Result<Exit, Failure> {
    let (heuristics, mut rows, mut output) = (Heuristics::default(), Vec::new(), Output::new());
    let start = Instant::now();
    bench(heuristics, |what, nodes| rows.push((what, nodes)))?;
    let nodes: u64 = rows.iter().map(|row| row.1).sum();
    let speed = (nodes as f64 / start.elapsed().as_secs_f64()) as u64;
    if options.json {
        output.json(&json!({ "nodes": nodes, "nodes_per_second": speed }))?;
    } else {
        rows.iter()
            .try_for_each(|(what, nodes)| output.line(format_args!("{what}: {nodes} nodes")))?;
        output.line(format_args!("{nodes} nodes {speed} nps"))?;
    }
    output.flush().map(|()| Exit::Success)
}
