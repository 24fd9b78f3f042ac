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
    /// How many more may begin.
    room: usize,
    failure: Option<E>,
}

/// Calls `build` with the place of each table, on the current pool of threads and for so many at
/// once. Tables begin in their order, but none holds up a later one. The first failure stops all.
pub(crate) fn build_each<E: Send>(
    tables: &[Material],
    at_once: usize,
    build: &(dyn Fn(usize) -> Result<(), E> + Sync),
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
    build: &'a (dyn Fn(usize) -> Result<(), E> + Sync),
) {
    let Queue { waiting, unfinished, room, failure } = &mut *lock(shared);
    let is_ready =
        |place: &mut usize| !tables[*place].dependencies().iter().any(|on| unfinished.contains(on));
    for place in waiting.extract_if(.., is_ready).take(if failure.is_some() { 0 } else { *room }) {
        *room -= 1;
        scope.spawn(move |scope| {
            let result = build(place);
            let mut queue = lock(shared);
            queue.unfinished.remove(&tables[place]);
            queue.room += 1;
            queue.failure = queue.failure.take().or(result.err());
            drop(queue);
            begin_all(scope, tables, shared, build);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the tables of three men in the worst order, and gives them as they were finished.
    fn finished(
        at_once: usize,
        failing: Option<Material>,
    ) -> (Result<(), Material>, Vec<Material>) {
        let (tables, log) =
            (Vec::from_iter(Material::all(3).into_iter().rev()), Mutex::new((0, Vec::new())));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let build = |place: usize| {
            let table = tables[place];
            let (in_hand, done) = &mut *lock(&log);
            assert!(table.dependencies().iter().all(|on| done.contains(on)));
            *in_hand += 1;
            assert!(*in_hand <= at_once);
            table
        };
        let finish = |table: Material| {
            std::thread::yield_now();
            let (in_hand, done) = &mut *lock(&log);
            *in_hand -= 1;
            if Some(table) == failing { Err(table) } else { Ok(done.push(table)) }
        };
        let result = pool.install(|| build_each(&tables, at_once, &|place| finish(build(place))));
        (result, log.into_inner().unwrap().1)
    }

    #[test]
    fn every_table_is_built_once_after_those_that_it_depends_on() {
        for at_once in [1, 3] {
            let (result, mut done) = finished(at_once, None);
            done.sort();
            assert_eq!((result, done), (Ok(()), Material::all(3)));
        }
    }

    #[test]
    fn nothing_begins_after_a_failure() {
        let failing = "KvR".parse().unwrap();
        let (result, done) = finished(1, Some(failing));
        assert_eq!(result, Err(failing));
        assert!(!done.contains(&"KvP".parse().unwrap()));
    }
}
