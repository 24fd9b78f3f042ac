//! Reads symbols from a shard. Malformed bytes give `None`, and every step moves forward.

use antitb_support::varint;

use super::partition::Sorter;
use super::ribbon::{Question, Ribbon};
use super::spot::{FEATURES, SET_BYTES, Spot};

/// The tag of a choice, to which its number of sieve tests is added. A split's tag is its feature.
pub const CHOICE: u8 = 16;
/// The tag of a leaf, to which its symbol is added.
pub const LEAF: u8 = 32;
/// The tag of a leaf whose symbol is too large for that, and follows as a varint.
pub const LONG_LEAF: u8 = 255;
/// The test that the choice ribbon answers; those of the sieve count from 0.
pub const FINAL_TEST: u32 = 15;
/// The most nodes on a path that the format allows.
const MAX_DEPTH: u32 = 128;

enum Node<'a> {
    Leaf(u16),
    /// Spots whose feature is in the set take the first branch.
    Split {
        feature: usize,
        set: &'a [u8],
        branches: [&'a [u8]; 2],
    },
    /// Spots that pass so many sieve tests, and that the choice ribbon affirms, take the first.
    Choice {
        tests: u32,
        branches: [&'a [u8]; 2],
    },
}

impl<'a> Node<'a> {
    #[inline(always)]
    fn read(mut bytes: &'a [u8]) -> Option<Node<'a>> {
        match *bytes.split_off_first()? {
            LONG_LEAF => Some(Node::Leaf(varint::take(&mut bytes)?)),
            tag @ LEAF.. => Some(Node::Leaf((tag - LEAF).into())),
            tag @ CHOICE.. => {
                Some(Node::Choice { tests: (tag - CHOICE).into(), branches: branches(bytes)? })
            }
            tag if usize::from(tag) < FEATURES => {
                let (set, rest) = bytes.split_at_checked(SET_BYTES[usize::from(tag)])?;
                Some(Node::Split { feature: tag.into(), set, branches: branches(rest)? })
            }
            _ => None,
        }
    }
}

/// The two subtrees that follow the length of the first.
#[inline(always)]
fn branches(mut bytes: &[u8]) -> Option<[&[u8]; 2]> {
    let first = varint::take(&mut bytes)?;
    let (first, second) = bytes.split_at_checked(first)?;
    Some([first, second])
}

/// The values of one side to move and placement of all but the last three men.
///
/// Splits of its tree separate what the men's squares can predict. A choice separates the rest, and
/// its first branch is the rarer. Each test of the *sieve* costs a bit for every rare spot, and
/// turns away half of the common ones for nothing. The spots that pass cost a bit of `choices`.
pub struct Shard<'a> {
    tree: &'a [u8],
    sieve: &'a [u8],
    choices: &'a [u8],
}

impl<'a> Shard<'a> {
    /// Finds the three parts of a shard's bytes.
    #[inline(always)]
    pub fn new(mut bytes: &'a [u8]) -> Option<Shard<'a>> {
        let (tree, sieve) = (varint::take(&mut bytes)?, varint::take(&mut bytes)?);
        let (tree, ribbons) = bytes.split_at_checked(tree)?;
        let (sieve, choices) = ribbons.split_at_checked(sieve)?;
        Some(Shard { tree, sieve, choices })
    }

    /// The symbol of a stored spot. Any other spot gets an arbitrary one.
    #[inline(always)]
    pub fn symbol(&self, spot: Spot) -> Option<u16> {
        let (features, mut tree) = (spot.features(), self.tree);
        for depth in 0..MAX_DEPTH {
            tree = match Node::read(tree)? {
                Node::Leaf(symbol) => return Some(symbol),
                Node::Split { feature, set, branches } => {
                    let value = features[feature];
                    branches[usize::from(set[usize::from(value / 8)] >> (value % 8) & 1 == 0)]
                }
                Node::Choice { tests, branches } => {
                    branches[usize::from(!self.is_rare(spot, depth, tests)?)]
                }
            };
        }
        None
    }

    /// Whether a spot takes the first branch of a choice.
    #[inline(always)]
    fn is_rare(&self, spot: Spot, depth: u32, tests: u32) -> Option<bool> {
        let question = |test| Question::new(spot, depth, test);
        if tests > 0 {
            let sieve = Ribbon::new(self.sieve)?;
            // `any` would not be inlined, and so lose the kernel's instructions.
            for test in 0..tests {
                if sieve.answer(question(test)) {
                    return Some(false);
                }
            }
        }
        Some(Ribbon::new(self.choices)?.answer(question(FINAL_TEST)))
    }

    /// Sorts many spots by symbol at once, which spares the mispredicted branches of single walks.
    /// Each is the low bits of an item.
    #[inline(always)]
    pub fn classify(
        &self,
        items: &mut [u32],
        sorter: &mut Sorter,
        mut found: impl FnMut(u16, &[u32]) -> Option<()>,
    ) -> Option<()> {
        let mut waiting = vec![(self.tree, items, 0)];
        while let Some((tree, items, depth)) = waiting.pop() {
            let (count, branches) = match Node::read(tree).filter(|_| depth < MAX_DEPTH)? {
                Node::Leaf(symbol) => {
                    found(symbol, items)?;
                    continue;
                }
                Node::Split { feature, set, branches } => {
                    (sorter.split(items, feature, set), branches)
                }
                Node::Choice { tests, branches } => {
                    let passed = match tests {
                        0 => items.len(),
                        _ => sorter.sift(items, Ribbon::new(self.sieve)?, depth, tests),
                    };
                    let choices = Ribbon::new(self.choices)?;
                    (sorter.ask(&mut items[..passed], choices, (depth, FINAL_TEST), true), branches)
                }
            };
            for (tree, items) in branches.into_iter().zip(<[_; 2]>::from(items.split_at_mut(count)))
            {
                waiting.extend((!items.is_empty()).then_some((tree, items, depth + 1)));
            }
        }
        Some(())
    }
}
