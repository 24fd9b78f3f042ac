//! Builds several tables at once, each as soon as those that it depends on are done.

use std::collections::HashSet;
use std::sync::Mutex;

use antitb_rules::Material;
use rayon::Scope;

use crate::scratch::lock;

struct Queue<E> {
    /// The places of the tables that are not begun, rising.
    waiting: Vec<usize>,
    unfinished: HashSet<Material>,
    /// How many shares no table has.
    room: usize,
    failure: Option<E>,
}

/// Calls `build` with the place of each table, on the current pool of threads. Tables begin in their
/// order, but none holds up a later one. The first failure stops all.
///
/// There are shares of the threads and the memory for so many `at_once`. `build` is also told how
/// many its table has, which is more than one where too few tables are ready.
pub(crate) fn build_each<E: Send>(
    tables: &[Material],
    at_once: usize,
    build: &(dyn Fn(usize, usize) -> Result<(), E> + Sync),
) -> Result<(), E> {
    let (waiting, unfinished) = ((0..tables.len()).collect(), tables.iter().copied().collect());
    let queue = Mutex::new(Queue { waiting, unfinished, room: at_once, failure: None });
    rayon::scope(|scope| begin_all(scope, tables, &queue, build));
    lock(&queue).failure.take().map_or(Ok(()), Err)
}

/// Begins the tables that are ready, as far as there is room.
fn begin_all<'a, E: Send>(
    scope: &Scope<'a>,
    tables: &'a [Material],
    shared: &'a Mutex<Queue<E>>,
    build: &'a (dyn Fn(usize, usize) -> Result<(), E> + Sync),
) {
    let Queue { waiting, unfinished, room, failure } = &mut *lock(shared);
    let is_ready =
        |place: &mut usize| !tables[*place].dependencies().iter().any(|on| unfinished.contains(on));
    let wanted = if failure.is_some() { 0 } else { *room };
    let ready = Vec::from_iter(waiting.extract_if(.., is_ready).take(wanted));
    for (begun, &place) in ready.iter().enumerate() {
        let shares = *room / (ready.len() - begun);
        *room -= shares;
        scope.spawn(move |scope| {
            let result = build(place, shares);
            let mut queue = lock(shared);
            queue.unfinished.remove(&tables[place]);
            queue.room += shares;
            queue.failure = queue.failure.take().or(result.err());
            drop(queue);
            begin_all(scope, tables, shared, build);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the tables as they were finished, each with its shares.
    fn run(tables: &[Material], at_once: usize, failing: &str) -> (bool, Vec<(Material, usize)>) {
        let log = Mutex::new((0, Vec::<(Material, usize)>::new()));
        let build = |place: usize, shares: usize| {
            let (table, mut begin) = (tables[place], lock(&log));
            let is_done = |on: &Material| begin.1.iter().any(|(done, _)| done == on);
            assert!(table.dependencies().iter().all(is_done));
            begin.0 += shares;
            assert!(shares > 0 && begin.0 <= at_once);
            drop(begin);
            std::thread::yield_now();
            let (in_use, done) = &mut *lock(&log);
            *in_use -= shares;
            done.push((table, shares));
            if table.to_string() == failing { Err(()) } else { Ok(()) }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let result = pool.install(|| build_each(tables, at_once, &build));
        (result.is_ok(), log.into_inner().unwrap().1)
    }

    #[test]
    fn every_table_is_built_once_after_those_that_it_depends_on() {
        let backward = Vec::from_iter(Material::all(3).into_iter().rev());
        for at_once in [1, 3] {
            let (succeeds, done) = run(&backward, at_once, "");
            let mut done = Vec::from_iter(done.into_iter().map(|(table, _)| table));
            done.sort();
            assert_eq!((succeeds, done), (true, Material::all(3)));
        }
    }

    #[test]
    fn a_table_that_is_alone_has_every_share() {
        let last = "KvP".parse().unwrap();
        assert_eq!(run(&Material::closure([last]), 3, "").1.last(), Some(&(last, 3)));
    }

    #[test]
    fn nothing_begins_after_a_failure() {
        let (succeeds, done) = run(&Material::all(2), 1, "KvR");
        assert_eq!((succeeds, done.last()), (false, Some(&("KvR".parse().unwrap(), 1))));
    }
}
