//! Finds a position's table without hashing or locking, and opens its files on first use.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use antitb_rules::{Color, MAX_MEN, Material, Position, Rules};

use super::heat::Heat;
use super::numbering::{self, USUAL_MEN};
use super::recent::TableTag;
use super::roster::{Removal, Roster};
use crate::error::{Error, TableFile};
use crate::format::storage::Storage;
use crate::format::{Kind, Reader};
use crate::index::Order;
use crate::planes::{Grid, Half};

/// Errors are boxed within the search, whose results then fit in registers.
pub(super) type Probed<T> = Result<T, Box<Error>>;

/// Why each of a table's files could not be opened.
type Failures = [Option<Error>; Kind::ALL.len()];

pub(super) struct Catalog {
    pub(super) folder: PathBuf,
    pub(super) rules: Rules,
    pub(super) storage: Storage,
    tables: Tables,
    /// Those with more than the usual men, from when one is first asked for.
    largest_tables: OnceLock<Tables>,
    /// How many tables have been asked for.
    tagged: AtomicU16,
}

type Tables = Box<[OnceLock<Arc<Table>>]>;

fn unopened(count: usize) -> Tables {
    (0..count).map(|_| OnceLock::new()).collect()
}

/// What a probe reads first lies first, and together.
#[repr(C, align(64))]
pub(super) struct Table {
    /// By side to move, once unpacked.
    pub(super) grids: [OnceLock<Arc<Grid>>; 2],
    pub(super) tag: TableTag,
    pub(super) roster: Roster,
    pub(super) heat: Heat,
    pub(super) order: Order,
    /// Where the capture of each man leads.
    pub(super) smaller: [Option<(Arc<Table>, Removal)>; MAX_MEN],
    readers: [OnceLock<Opened>; Kind::ALL.len()],
    failures: Mutex<Failures>,
    pub(super) files: [Arc<TableFile>; Kind::ALL.len()],
    storage: Storage,
}

/// A file, and its replacement if it was damaged. Probes may still be reading it, so it stays open.
struct Opened {
    reader: Arc<Reader>,
    replacement: OnceLock<Box<Opened>>,
}

impl Opened {
    fn new(reader: Reader) -> Opened {
        Opened { reader: Arc::new(reader), replacement: OnceLock::new() }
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
    pub(super) fn new(folder: PathBuf, rules: Rules, storage: Storage) -> Catalog {
        Catalog {
            folder,
            rules,
            storage,
            tables: unopened(numbering::tables()),
            largest_tables: OnceLock::new(),
            tagged: AtomicU16::new(0),
        }
    }

    /// The place of a position, if it has the usual men and its table has been asked for before.
    #[inline(always)]
    pub(super) fn known_place(&self, position: &Position) -> Option<Place<'_>> {
        if position.occupied().count_ones() as usize > USUAL_MEN {
            return None;
        }
        let white = numbering::side(|role| position.men(Color::White, role).count_ones() as usize)?;
        let black = numbering::side(|role| position.men(Color::Black, role).count_ones() as usize)?;
        // With the same men on both sides, this exchanges the colours if Black is to move.
        let swapped = usize::from(white < black + position.turn() as usize);
        // As a `bool` it may be written into the low byte of a register that holds the caller's last
        // result. The probe would then wait for that one, instead of sharing its wait for memory.
        let swapped = std::hint::black_box(swapped) & 1 != 0;
        let turn = if swapped { !position.turn() } else { position.turn() };
        Some(Place { table: self.tables[numbering::table(white, black)].get()?, swapped, turn })
    }

    /// The place of a position in which both sides have men.
    #[inline(always)]
    pub(super) fn place(&self, position: &Position) -> Probed<Place<'_>> {
        match self.known_place(position) {
            Some(place) => Ok(place),
            None => self.place_by_material(position),
        }
    }

    #[cold]
    fn place_by_material(&self, position: &Position) -> Probed<Place<'_>> {
        let material = Material::of(position);
        let (Half { turn, .. }, swapped) = Half::of(material, position.turn());
        Ok(Place { table: self.by_material(material)?, swapped, turn })
    }

    pub(super) fn by_material(&self, material: Material) -> Result<&Arc<Table>, Error> {
        if material.men() > MAX_MEN {
            return Err(Error::TooManyMen { men: material.men() });
        } else if !material.has_both_sides() {
            return Err(Error::OneSided);
        } else if material.men() > USUAL_MEN {
            let tables = self.largest_tables.get_or_init(|| unopened(numbering::largest_tables()));
            let table = material.table();
            return Ok(
                tables[numbering::largest_table(table)].get_or_init(|| self.new_table(table))
            );
        }
        let [white, black] = Color::ALL
            .map(|color| numbering::side(|role| material.count(color, role)).expect("a side"));
        Ok(self.tables[numbering::table(white, black)]
            .get_or_init(|| self.new_table(material.table())))
    }

    #[cold]
    fn new_table(&self, material: Material) -> Arc<Table> {
        let order = Order::of(material);
        let smaller = std::array::from_fn(|victim| {
            let (table, removal) = Removal::new(&order, victim)?;
            Some((self.by_material(table).expect("a smaller table").clone(), removal))
        });
        Arc::new(Table {
            grids: Default::default(),
            tag: TableTag::new(self.tagged.fetch_add(1, Relaxed)),
            roster: Roster::new(&order),
            heat: Heat::new(&order),
            order,
            smaller,
            readers: Default::default(),
            failures: Mutex::default(),
            files: Kind::ALL.map(|kind| kind.file(&self.folder, material, self.rules)),
            storage: self.storage.clone(),
        })
    }

    pub(super) fn forget_failures(&self) {
        let largest = self.largest_tables.get().into_iter().flatten();
        for table in self.tables.iter().chain(largest).filter_map(OnceLock::get) {
            *table.failures() = Failures::default();
            for opened in table.readers.iter().filter_map(OnceLock::get).map(Opened::newest) {
                if let Some(reader) = opened.reader.repaired(&self.storage) {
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

    /// Whether every half has its grid.
    pub(super) fn is_unpacked(&self) -> bool {
        Half::turns(self.material()).iter().all(|&turn| self.grids[turn as usize].get().is_some())
    }

    #[inline(always)]
    pub(super) fn reader(&self, kind: Kind) -> Probed<&Arc<Reader>> {
        match self.readers[kind as usize].get() {
            Some(opened) => Ok(&opened.newest().reader),
            None => self.open(kind),
        }
    }

    fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A failure is remembered, so that an engine that lacks a table makes no system call for it.
    #[cold]
    fn open(&self, kind: Kind) -> Probed<&Arc<Reader>> {
        let wdl = (kind != Kind::Wdl).then(|| self.reader(Kind::Wdl)).transpose()?;
        let (slot, mut failures) = (&self.readers[kind as usize], self.failures());
        if let Some(opened) = slot.get() {
            return Ok(&opened.newest().reader);
        } else if let Some(error) = &failures[kind as usize] {
            return Err(error.clone().into());
        }
        let opened = Reader::open_in(&self.storage, self.files[kind as usize].clone(), kind);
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
    use antitb_rules::testing::random_position;

    use super::*;
    use crate::format::storage::Mapping;

    #[test]
    fn every_material_finds_its_own_table_and_half() {
        let (catalog, mut rng) = (
            Catalog::new("unused".into(), Rules::Lichess, Storage::new(Mapping::Never, 0)),
            fastrand::Rng::with_seed(9),
        );
        for table in Material::all(MAX_MEN) {
            for material in [table, table.swapped()] {
                let position = random_position(material, &mut rng);
                catalog.by_material(material).unwrap();
                let place = catalog.place(&position).unwrap();
                let half = Half { table: place.table.material(), turn: place.turn };
                assert_eq!((half, place.swapped), Half::of(material, position.turn()));
            }
        }
        for table in Material::all(MAX_MEN) {
            for color in Color::ALL {
                let alone = Material::from_list(table.list().map(|(_, role)| (color, role)));
                assert!(
                    catalog.known_place(&random_position(alone, &mut rng)).is_none(),
                    "{table}"
                );
            }
        }
        for name in ["KKKKvPPPP", "PPPPPPPvP", "KQRBNvKQR", "KKKKKKKKvKKKKKKKK"] {
            assert!(matches!(
                catalog.by_material(name.parse().unwrap()),
                Err(Error::TooManyMen { .. })
            ));
        }
    }
}
