//! The order in which a run builds its tables.

use std::collections::BTreeMap;

use antitb_rules::Material;

use crate::plan::Job;

/// Tables of up to this many men are built side by side, each on one thread. That spares the
/// threads from meeting after every ply, and takes the memory of a table for each.
const SMALL_MEN: usize = 4;

pub(crate) fn is_small(material: Material) -> bool {
    material.men() <= SMALL_MEN
}

/// The jobs to do, the small ones first. A large table follows its promotions closely, while they
/// are still in memory.
pub(crate) fn schedule(jobs: &[Job]) -> Vec<Job> {
    let (mut order, large): (Vec<Job>, Vec<Job>) =
        jobs.iter().filter(|job| !job.sound).partition(|job| is_small(job.material));
    let mut waiting = large.iter().map(|job| (job.material, *job)).collect();
    for same_men in large.chunk_by(|a, b| a.material.men() == b.material.men()) {
        for job in same_men.iter().rev() {
            push_after_dependencies(job.material, &mut waiting, &mut order);
        }
    }
    order
}

fn push_after_dependencies(
    material: Material,
    waiting: &mut BTreeMap<Material, Job>,
    order: &mut Vec<Job>,
) {
    if let Some(job) = waiting.remove(&material) {
        for other in material.dependencies().into_iter().rev() {
            push_after_dependencies(other, waiting, order);
        }
        order.push(job);
    }
}
