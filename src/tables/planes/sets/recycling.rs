//! Keeps the memory of dropped planes, as far as there is room, for new ones of about their size.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The allocator recycles smaller planes well enough.
const FEWEST_BYTES: usize = 128 << 10;

/// The memory of one plane.
pub(super) struct Recycled<T> {
    pub(super) memory: T,
    pub(super) bytes: usize,
}

/// Dropped planes that any thread may take.
pub(super) struct Dropped<T>(Mutex<Queue<T>>);

struct Queue<T> {
    oldest_first: VecDeque<Recycled<T>>,
    /// Theirs, and what the planes that are in use have beyond their needs.
    bytes: usize,
    room: usize,
}

impl<T> Queue<T> {
    fn remove(&mut self, at: usize) -> Option<Recycled<T>> {
        self.oldest_first.remove(at).inspect(|plane| self.bytes -= plane.bytes)
    }

    fn trim(&mut self) {
        while self.bytes > self.room && self.remove(0).is_some() {}
    }
}

impl<T> Dropped<T> {
    /// One that has no room yet.
    pub(super) const fn new() -> Dropped<T> {
        Dropped(Mutex::new(Queue { oldest_first: VecDeque::new(), bytes: 0, room: 0 }))
    }

    fn lock(&self) -> MutexGuard<'_, Queue<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes how many bytes it may keep.
    pub(super) fn resize(&self, room: impl FnOnce(usize) -> usize) {
        let mut queue = self.lock();
        queue.room = room(queue.room);
        queue.trim();
    }

    /// Takes back a plane that `needed` so many of its bytes.
    pub(super) fn keep(&self, plane: Recycled<T>, needed: usize) {
        if plane.bytes >= FEWEST_BYTES {
            let mut queue = self.lock();
            queue.bytes -= plane.bytes - needed;
            if plane.bytes <= queue.room {
                queue.bytes += plane.bytes;
                queue.oldest_first.push_back(plane);
                queue.trim();
            }
        }
    }

    /// The smallest plane with some `bytes`, of which the least are needed. Of equals, it is the
    /// one that was dropped last.
    pub(super) fn take(&self, bytes: RangeInclusive<usize>) -> Option<Recycled<T>> {
        let mut queue = (*bytes.start() >= FEWEST_BYTES).then(|| self.lock())?;
        let fitting = queue
            .oldest_first
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, plane)| bytes.contains(&plane.bytes));
        let (at, _) = fitting.min_by_key(|(_, plane)| plane.bytes)?;
        queue.remove(at).inspect(|plane| queue.bytes += plane.bytes - bytes.start())
    }
}

#[cfg(test)]
mod tests {
    use super::super::plane::{Plane, Recycling};
    use super::super::row::Row;
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn the_newest_planes_are_kept_as_far_as_there_is_room() {
        let dropped = Dropped::new();
        dropped.resize(|_| 3 * MIB);
        for (memory, size) in [('a', 1), ('b', 1), ('c', 1), ('d', 1), ('e', 4)] {
            dropped.keep(Recycled { memory, bytes: size * MIB }, size * MIB);
        }
        let take = || dropped.take(MIB..=4 * MIB).map(|plane| plane.memory);
        assert_eq!([take(), take()], [Some('d'), Some('c')]);
        dropped.resize(|_| 0);
        assert_eq!(take(), None);
    }

    #[test]
    fn what_a_plane_has_to_spare_takes_room_until_it_comes_back() {
        let dropped = Dropped::new();
        dropped.resize(|_| 5 * MIB);
        let keep = |memory, size| dropped.keep(Recycled { memory, bytes: size * MIB }, size * MIB);
        let take = |size| dropped.take(size * MIB..=size * MIB).map(|plane| plane.memory);
        keep('a', 3);
        keep('b', 2);
        let [smaller, larger] = [(); 2].map(|()| dropped.take(MIB..=3 * MIB).unwrap());
        assert_eq!([smaller.memory, larger.memory], ['b', 'a']);
        keep('c', 3);
        assert_eq!(take(3), None);
        dropped.keep(smaller, MIB);
        dropped.keep(larger, MIB);
        assert_eq!([take(2), take(3)], [Some('b'), Some('a')]);
    }

    #[test]
    fn a_recycled_plane_is_empty() {
        // No table has planes of about these sizes, so other tests take neither of them.
        for rows in [301, 4099] {
            let (_recycling, mut plane) = (Recycling::new(1 << 30), Plane::new(rows));
            plane.fill(Row::FULL);
            let address = plane.as_ptr();
            drop(plane);
            let plane = Plane::new(rows);
            assert_eq!((plane.as_ptr(), plane.len()), (address, rows));
            assert!(plane.iter().all(|row| *row == Row::EMPTY));
        }
    }
}
