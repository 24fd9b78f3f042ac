//! The order of a subtable's positions.
//!
//! A file lists the men, and that list falls into *groups*. The leading one takes up the symmetry;
//! each other is some like men on the squares that those before it leave free. A position's number
//! has a digit for each group. The writer chooses the list, and the digits of the groups that lead
//! it; the other groups take the remaining digits, lowest first.

use std::sync::LazyLock;

use antitb_rules::Color;
use antitb_tables::index::{Key, Order, Slot};

use crate::groups::{Squares, combinations, leading_pawns, like_pieces, unlike_pieces};

/// Like men, or the unlike pieces that lead.
type Group = Vec<Slot>;

/// The ranks that no pawn stands on take so many squares at each end.
const BACK_RANK: u8 = 8;
const TOP_BITS: Key = 0x8080_8080_8080_8080;

/// By far the longest list, and the commonest.
static THREE_PIECES: LazyLock<Vec<Squares>> = LazyLock::new(|| unlike_pieces(3));

/// One of the ways to order a table's positions.
#[derive(Clone, Debug)]
pub(crate) struct Arrangement {
    groups: Vec<Group>,
    /// The digit of the leading group, and of the other side's pawns if both have some.
    pub(crate) digits: Vec<usize>,
}

fn permutations<T: Clone>(items: &[T], count: usize) -> Vec<Vec<T>> {
    if count == 0 {
        return vec![Vec::new()];
    }
    let starting_with = |at: usize| {
        let others = [&items[..at], &items[at + 1..]].concat();
        permutations(&others, count - 1)
            .into_iter()
            .map(move |rest| [&items[at..=at], &rest].concat())
    };
    (0..items.len()).flat_map(starting_with).collect()
}

/// Each choice of the groups that lead the list.
fn leaders(order: &Order, kinds: &[Group]) -> Vec<Vec<Group>> {
    if order.has_pawns() {
        // The side with fewer pawns comes first.
        let mut pawns =
            Vec::from(Color::ALL.map(|color| Group::from_iter(order.pawn_slots(color))));
        pawns.retain(|group| !group.is_empty());
        pawns.sort_by_key(Vec::len);
        return vec![pawns];
    }
    let single = Vec::from_iter(kinds.iter().filter(|kind| kind.len() == 1).map(|kind| kind[0]));
    if single.len() >= 2 {
        return permutations(&single, single.len().min(3))
            .into_iter()
            .map(|men| vec![men])
            .collect();
    }
    let fewest = kinds.iter().map(Vec::len).filter(|&count| count > 1).min();
    kinds.iter().filter(|kind| Some(kind.len()) == fewest).map(|kind| vec![kind.clone()]).collect()
}

impl Arrangement {
    /// All that readers can follow.
    pub(crate) fn all(order: &Order) -> Vec<Arrangement> {
        let slots = Vec::from_iter(order.slots());
        let kinds =
            Vec::from_iter(slots.chunk_by(|&a, &b| order[a] == order[b]).map(<[_]>::to_vec));
        let mut all = Vec::new();
        for leading in leaders(order, &kinds) {
            let mut others = kinds.clone();
            others.retain(|kind| !leading.concat().contains(&kind[0]));
            let digits =
                permutations(&Vec::from_iter(0..leading.len() + others.len()), leading.len());
            for others in permutations(&others, others.len()) {
                let groups = [&leading[..], &others].concat();
                all.extend(
                    digits.iter().map(|digits| Arrangement {
                        groups: groups.clone(),
                        digits: digits.clone(),
                    }),
                );
            }
        }
        all
    }

    /// The men, as the file lists them.
    pub(crate) fn men(&self) -> Vec<Slot> {
        self.groups.concat()
    }

    /// The numbers of the groups, by their digits.
    fn by_digit(&self) -> Vec<usize> {
        let mut others = self.digits.len()..;
        let group =
            |digit| self.digits.iter().position(|&own| own == digit).or_else(|| others.next());
        (0..self.groups.len()).filter_map(group).collect()
    }

    /// The men, from the one that moves at every step to the one that moves least.
    pub(crate) fn quickest_first(&self) -> Vec<Slot> {
        self.by_digit()
            .into_iter()
            .flat_map(|group| self.groups[group].iter().rev().copied())
            .collect()
    }

    /// The positions with the leading pawn, if there is one, on a file from a to d.
    pub(crate) fn numbering(&self, order: &Order, file: u8) -> Numbering {
        let (shift, mut placed) = (|slot: &Slot| 8 * (order.word_man().index() - slot.index()), 0);
        let mut codes = Vec::new();
        for group in &self.groups {
            let (count, is_pawn) = (group.len(), order[group[0]].is_pawn());
            let first = if is_pawn && placed > 0 { BACK_RANK } else { 0 };
            let placements = match (placed, is_pawn) {
                (0, true) => &leading_pawns(file, count),
                (0, _) if order[group[0]] == order[group[1]] => &like_pieces(count),
                (0, _) if count == 2 => &unlike_pieces(count),
                (0, _) => &*THREE_PIECES,
                _ => &combinations(64 - placed - 2 * usize::from(first), count),
            };
            let code = |squares: &Squares| {
                let digit = |at: usize| {
                    squares[at]
                        - squares[..at].iter().filter(|&&other| other < squares[at]).count() as u8
                };
                group
                    .iter()
                    .enumerate()
                    .map(|(at, slot)| Key::from(first + digit(at)) << shift(slot))
                    .sum()
            };
            codes.push(Vec::from_iter(placements.iter().map(code)));
            placed += count;
        }
        let men = self.men();
        let step =
            |at: usize| (shift(&men[at]), men[at + 1..].iter().map(|slot| 1 << shift(slot)).sum());
        Numbering {
            digits: self
                .by_digit()
                .into_iter()
                .map(|group| std::mem::take(&mut codes[group]))
                .collect(),
            steps: (0..men.len() - 1).rev().map(step).collect(),
        }
    }
}

/// From the numbers of a subtable's positions to their keys.
///
/// The way is through *Lehmer codes*, in which each man's byte counts only the squares that the men
/// listed before him leave free. Groups then don't depend on each other.
pub(crate) struct Numbering {
    /// For each digit, lowest first, the code of each of its values.
    digits: Vec<Vec<Key>>,
    /// From the last man but one to the first: where his byte is, and a 1 in those of the later men.
    steps: Vec<(usize, Key)>,
}

impl Numbering {
    /// How many positions it has.
    pub(crate) fn len(&self) -> usize {
        self.digits.iter().map(Vec::len).product()
    }

    /// Fills `keys` with those of the positions from number `first` on.
    #[inline(always)]
    pub(crate) fn keys(&self, mut first: usize, keys: &mut [Key]) {
        let (lowest, mut rest) = (&self.digits[0], &mut *keys);
        while !rest.is_empty() {
            let (mut number, mut others) = (first / lowest.len(), 0);
            for codes in &self.digits[1..] {
                (number, others) = (number / codes.len(), others | codes[number % codes.len()]);
            }
            let codes = &lowest[first % lowest.len()..];
            let run = rest.split_off_mut(..codes.len().min(rest.len())).expect("so many are left");
            run.iter_mut().zip(codes).for_each(|(key, code)| *key = others | code);
            first += run.len();
        }
        // Each man pushes on the later ones that are not below him. Such a byte keeps its top bit.
        for &(shift, later) in &self.steps {
            for key in &mut *keys {
                *key += ((*key | TOP_BITS) - (*key >> shift & 63) * later) >> 7 & later;
            }
        }
    }
}
