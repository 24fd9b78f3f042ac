//! What the prober asks of the allocator.
#![cfg(feature = "cli")]

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use antitb::{Position, Rules, Tablebase};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_probe_allocates_nothing() {
    let fens = ["8/8/8/3K4/8/8/N7/5r2 b", "8/8/8/8/Pp6/8/7k/8 b - a3", "8/P7/8/7p/8/8/8/1n6 w"];
    let mut positions: Vec<Position> = fens.iter().map(|fen| fen.parse().unwrap()).collect();
    for at in 0..300 {
        let position = positions[at];
        positions.extend(position.moves().into_iter().filter_map(|m| position.play(m)));
    }
    for memory in [0, 64 << 20] {
        let tables =
            Tablebase::open(common::three_man_tables(), Rules::Lichess).with_memory(memory);
        for table in tables.tables().unwrap() {
            assert_eq!(tables.preload(table).unwrap(), memory > 0);
        }
        let probe_all = || {
            let before = ALLOCATIONS.get();
            let sum: i32 =
                positions.iter().map(|position| tables.wdl(position).unwrap() as i32).sum();
            (sum, ALLOCATIONS.get() - before)
        };
        let (sum, _) = probe_all();
        assert_eq!(probe_all(), (sum, 0));
    }
}
