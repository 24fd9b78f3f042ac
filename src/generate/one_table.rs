//! Builds one table: solves it, and writes its files.

use antitb_tables::Error;
use antitb_tables::format::Kind;
use antitb_tables::index::{Layout, Order};

use crate::metric::Metric;
use crate::solving::dtw::Dtw;
use crate::solving::dtz::Dtz;
use crate::solving::measure::Measure;
use crate::solving::slice::Recipient;
use crate::solving::table::solve;
use crate::solving::task::TableTask;
use crate::storing::checkpoint::TableCheckpoint;
use crate::storing::collector::Collector;
use crate::storing::writer::write_file;

pub(crate) fn build_table(
    task: &TableTask<'_>,
    checkpoint: &TableCheckpoint<'_>,
) -> Result<(), Error> {
    let layout = &Layout::new(Order::of(task.material));
    match task.metric {
        Metric::Dtz => build_with(task, layout, checkpoint, &Dtz::new(task, layout)?),
        Metric::Dtw => build_with(task, layout, checkpoint, &Dtw::new(task, layout.order())?),
    }
}

pub(crate) fn build_with(
    task: &TableTask<'_>,
    layout: &Layout,
    checkpoint: &TableCheckpoint<'_>,
    measure: &impl Measure,
) -> Result<(), Error> {
    let TableTask { material, metric, rules, folder, scratch, workers, progress, .. } = *task;
    let collector = &Collector::new(layout, scratch, workers.simd, progress);
    let counts = solve(task, layout, measure, Recipient::Files(collector, checkpoint))?;
    let counts = counts.expect("only a scan stops early");
    let summary = counts.summary(layout.order());
    let digest = match metric {
        Metric::Dtz => counts.histogram.digest(),
        Metric::Dtw => task.cache.open(material, Kind::Wdl)?.digest(),
    };
    let numbers = &collector.numbers();
    // The WDL file comes last, because it is what shows that a table is there.
    metric.kinds().iter().enumerate().rev().try_for_each(|(at, &kind)| {
        let file = kind.file(folder, material, rules);
        write_file(&file, kind, digest, &summary, numbers, |number| collector.shard(at, number))
    })
}
