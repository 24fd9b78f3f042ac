//! A warm WDL probe through the shared library, beside the same probe in Rust.
//!
//!     cargo bench -p antitb-c -- /usr/local/lib/libantitb.so TABLES

use std::error::Error;
use std::ffi::{c_char, c_void, CString};
use std::hint::black_box;
use std::time::Instant;

use antitb::{Bitboards, Color, Position, Rules, Tablebase};

const POSITIONS: usize = 100_000;
const TABLES: usize = 20;
const MEMORY: usize = 1 << 30;
const ROUNDS: usize = 40;

type Open = unsafe extern "C" fn(*const c_char, u32, usize, *mut *mut c_void) -> i32;
#[rustfmt::skip]
type Probe = unsafe extern "C" fn(
    *mut c_void, u64, u64, u64, u64, u64, u64, u64, u64, u32, u32, bool, *mut i32,
) -> i32;

/// A random placement of a material such as `KRvN`, which may be impossible.
fn place(material: &str, rng: &mut fastrand::Rng) -> Bitboards {
    let (mut sides, mut roles) = ([0; 2], [0; 6]);
    for (side, letters) in material.split('v').enumerate() {
        for role in letters.chars().filter_map(|letter| "KQRBNP".find(letter)) {
            let free = |square: &u64| (sides[0] | sides[1]) & square == 0;
            let square = std::iter::repeat_with(|| 1 << rng.u32(..64)).find(free).unwrap_or(0);
            sides[side] |= square;
            roles[role] |= square;
        }
    }
    let ([white, black], [kings, queens, rooks, bishops, knights, pawns]) = (sides, roles);
    Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns }
}

/// The nanoseconds for each position, and the sum of the results.
fn time(positions: &[(Bitboards, Color)], probe: impl Fn(Bitboards, Color) -> i32) -> (f64, i32) {
    let start = Instant::now();
    let sum = black_box(positions).iter().map(|&(board, turn)| probe(board, turn)).sum();
    (start.elapsed().as_secs_f64() * 1e9 / positions.len() as f64, sum)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [library, folder] = arguments.as_slice() else {
        eprintln!("skipped: give the paths of libantitb.so and of the tables");
        return Ok(());
    };
    let tables = Tablebase::open(folder, Rules::Lichess).with_memory(MEMORY);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut materials = tables.tables()?;
    let men = materials.last().ok_or("the folder has no tables")?.men();
    materials.retain(|material| material.men() == men);
    let names = rng.choose_multiple(materials.iter().map(ToString::to_string), TABLES);
    let positions: Vec<_> = std::iter::repeat_with(|| {
        let board = place(&names[rng.usize(..names.len())], &mut rng);
        (board, if rng.bool() { Color::White } else { Color::Black })
    })
    .filter(|&(board, turn)| Position::new(board, turn, None, 0).is_ok())
    .take(POSITIONS)
    .collect();

    let (folder, mut handle) = (CString::new(folder.as_str())?, std::ptr::null_mut());
    // SAFETY: the library is ours, and the two types are those of its header.
    let library = unsafe { libloading::Library::new(library) }?;
    let open: Open = unsafe { *library.get(b"antitb_open")? };
    let probe: Probe = unsafe { *library.get(b"antitb_probe_wdl")? };
    assert_eq!(unsafe { open(folder.as_ptr(), 0, MEMORY, &mut handle) }, 0);

    let in_rust = |board, turn| {
        let position = Position::new(board, turn, black_box(None), black_box(0)).unwrap();
        tables.wdl(&position).unwrap() as i32
    };
    let through_c = |b: Bitboards, turn| {
        let (white_moves, mut wdl) = (turn == Color::White, 0);
        // SAFETY: the handle is open, and `wdl` is writable.
        #[rustfmt::skip]
        let status = unsafe {
            probe(
                handle, b.white, b.black, b.kings, b.queens, b.rooks, b.bishops, b.knights, b.pawns,
                0, 0, white_moves, &mut wdl,
            )
        };
        assert_eq!(status, 0);
        wdl
    };
    // The first half of the rounds only warms the tables.
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (rust, c) = (time(&positions, in_rust), time(&positions, through_c));
        assert_eq!(rust.1, c.1);
        rounds.push((rust.0, c.0));
    }
    let warm = &mut rounds[ROUNDS / 2..];
    warm.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (rust, c) = warm[warm.len() / 2];
    println!("{men} men, median round: Rust {rust:.1} ns, C {c:.1} ns, ratio {:.3}", c / rust);
    Ok(())
}
