//! Finds a position's table without hashing or locking, and opens its files on first use.

use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Probed;
use crate::format::{Kind, Reader};
use crate::planes::Grid;
use crate::rules::{Color, MAX_MEN, Material, Position, Role, Rules};
use crate::{Error, TableFile};

/// The number of sets of fewer than `n` men of one colour.
const SIDES_BELOW: [usize; MAX_MEN + 1] = [0, 1, 7, 28, 84, 210, 462];
const SIDES: usize = SIDES_BELOW[MAX_MEN];

/// What one man of each role adds to a set, whose six counts are digits in base 6.
const DIGITS: [usize; 6] = [7776, 1296, 216, 36, 6, 1];

/// Numbers one colour's sets of men as [`Material::table`] ranks them, and pairs of them densely.
struct Numbering {
    sides: [u16; 5 * DIGITS[0] + 1],
    /// For the stronger side, the number of its first pair.
    pairs: [u16; SIDES],
    tables: usize,
}

static NUMBERING: Numbering = {
    let mut numbering = Numbering { sides: [0; _], pairs: [0; _], tables: 0 };
    let (mut set, mut next) = (0, SIDES_BELOW);
    while set < numbering.sides.len() {
        let men =
            set / 7776 + set / 1296 % 6 + set / 216 % 6 + set / 36 % 6 + set / 6 % 6 + set % 6;
        if men < MAX_MEN {
            numbering.sides[set] = next[men] as u16;
            next[men] += 1;
        }
        set += 1;
    }
    let (mut side, mut men) = (1, 1);
    while side < SIDES {
        men += (side == SIDES_BELOW[men + 1]) as usize;
        let fitting = SIDES_BELOW[MAX_MEN + 1 - men];
        numbering.pairs[side] = numbering.tables as u16;
        numbering.tables += if fitting <= side { fitting } else { side + 1 };
        side += 1;
    }
    numbering
};

/// The number of a side of at most five men.
#[inline(always)]
fn number(count: impl Fn(Role) -> usize) -> usize {
    let mut set = 0;
    for role in Role::ALL {
        set += count(role) * DIGITS[role as usize];
    }
    NUMBERING.sides[set].into()
}

pub(super) struct Catalog {
    pub(super) folder: PathBuf,
    pub(super) rules: Rules,
    tables: Box<[OnceLock<Box<Table>>]>,
}

#[repr(C)]
pub(super) struct Table {
    /// By side to move, once unpacked.
    pub(super) grids: [OnceLock<Arc<Grid>>; 2],
    /// Counts down a sample of the probes until the table is worth unpacking.
    pub(super) patience: AtomicU32,
    readers: [OnceLock<Opened>; 2],
    failures: Mutex<[Option<Error>; 2]>,
    pub(super) files: [Arc<TableFile>; 2],
}

/// A file, and its replacement if it was damaged. Probes may still be reading it, so it stays mapped.
struct Opened {
    reader: Reader,
    replacement: OnceLock<Box<Opened>>,
}

impl Opened {
    fn new(reader: Reader) -> Opened {
        Opened { reader, replacement: OnceLock::new() }
    }

    #[inline(always)]
    fn newest(&self) -> &Opened {
        let mut opened = self;
        while let Some(replacement) = opened.replacement.get() {
            opened = replacement;
        }
        opened
    }
}

/// Where a position's value is.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) table: &'a Table,
    /// Whether the table has the colours exchanged, and the side to move there.
    pub(super) swapped: bool,
    pub(super) turn: Color,
}

impl Catalog {
    pub(super) fn new(folder: PathBuf, rules: Rules) -> Catalog {
        Catalog { folder, rules, tables: (0..NUMBERING.tables).map(|_| OnceLock::new()).collect() }
    }

    /// The place of a position in which both sides have men.
    #[inline(always)]
    pub(super) fn place(&self, position: &Position) -> Probed<Place<'_>> {
        let men = position.occupied().count_ones() as usize;
        if men > MAX_MEN {
            return Err(Error::TooManyMen { men }.into());
        }
        let white = number(|role| position.men(Color::White, role).count_ones() as usize);
        let black = number(|role| position.men(Color::Black, role).count_ones() as usize);
        let swapped = white < black + position.turn() as usize;
        let turn = if swapped { !position.turn() } else { position.turn() };
        Ok(Place { table: self.table(white, black, || Material::of(position)), swapped, turn })
    }

    pub(super) fn by_material(&self, material: Material) -> Result<&Table, Error> {
        if material.men() > MAX_MEN {
            return Err(Error::TooManyMen { men: material.men() });
        } else if !material.has_both_sides() {
            return Err(Error::OneSided);
        }
        let [white, black] = Color::ALL.map(|color| number(|role| material.count(color, role)));
        Ok(self.table(white, black, || material))
    }

    #[inline(always)]
    fn table(&self, white: usize, black: usize, material: impl Fn() -> Material) -> &Table {
        let pair = usize::from(NUMBERING.pairs[white.max(black)]) + white.min(black);
        self.tables[pair].get_or_init(|| self.new_table(material().table()))
    }

    #[cold]
    fn new_table(&self, material: Material) -> Box<Table> {
        Box::new(Table {
            grids: Default::default(),
            patience: AtomicU32::new(super::cache::patience(material)),
            readers: Default::default(),
            failures: Mutex::default(),
            files: Kind::ALL.map(|kind| kind.file(&self.folder, material, self.rules)),
        })
    }

    pub(super) fn forget_failures(&self) {
        for table in self.tables.iter().filter_map(OnceLock::get) {
            *table.failures() = [None, None];
            for opened in table.readers.iter().filter_map(OnceLock::get).map(Opened::newest) {
                if let Some(reader) = opened.reader.repaired() {
                    opened.replacement.get_or_init(|| Box::new(Opened::new(reader)));
                }
            }
        }
    }
}

impl Table {
    pub(super) fn material(&self) -> Material {
        self.files[0].material
    }

    #[inline(always)]
    pub(super) fn reader(&self, kind: Kind) -> Probed<&Reader> {
        match self.readers[kind as usize].get() {
            Some(opened) => Ok(&opened.newest().reader),
            None => self.open(kind),
        }
    }

    fn failures(&self) -> MutexGuard<'_, [Option<Error>; 2]> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A failure is remembered, so that an engine that lacks a table makes no system call for it.
    #[cold]
    fn open(&self, kind: Kind) -> Probed<&Reader> {
        let wdl = (kind == Kind::Dtz).then(|| self.reader(Kind::Wdl)).transpose()?;
        let (slot, mut failures) = (&self.readers[kind as usize], self.failures());
        if let Some(opened) = slot.get() {
            return Ok(&opened.newest().reader);
        } else if let Some(error) = &failures[kind as usize] {
            return Err(error.clone().into());
        }
        let opened = Reader::open(self.files[kind as usize].clone(), kind);
        match opened
            .and_then(|reader| wdl.map_or(Ok(()), |wdl| reader.check_pair(wdl)).map(|()| reader))
        {
            Ok(reader) => Ok(&slot.get_or_init(|| Opened::new(reader)).reader),
            // The system may be short of descriptors only for a moment.
            Err(error @ Error::Io { .. }) => Err(error.into()),
            Err(error) => Err(failures[kind as usize].insert(error).clone().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planes::Half;
    use crate::rules::testing::random_position;

    #[test]
    fn every_material_finds_its_own_table_and_half() {
        let (catalog, mut rng) =
            (Catalog::new("unused".into(), Rules::Lichess), fastrand::Rng::with_seed(9));
        for table in Material::all(MAX_MEN) {
            for material in [table, table.swapped()] {
                let position = random_position(material, &mut rng);
                let place = catalog.place(&position).unwrap();
                let half = Half { table: place.table.material(), turn: place.turn };
                assert_eq!((half, place.swapped), Half::of(material, position.turn()));
            }
        }
        for name in ["KKKKvPPP", "PPPPPPvP", "KQRBNvKQ", "KKKKKKKKvKKKKKKKK"] {
            assert!(matches!(
                catalog.by_material(name.parse().unwrap()),
                Err(Error::TooManyMen { .. })
            ));
        }
    }
}
