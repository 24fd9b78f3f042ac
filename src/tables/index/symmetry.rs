//! The eight symmetries of the board.
//!
//! A square is `8 * rank + file`: three bits of rank above three of file. To mirror the files is
//! to invert the low three, to mirror the ranks the high three, and to transpose, which reflects
//! in the diagonal a1-h8, is to exchange the two.

use antitb_rules::squares;

/// Multiplying a byte by this copies it into all eight.
const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
const FILE_BITS: u64 = 0o07 * EVERY_BYTE;
const RANK_BITS: u64 = 0o70 * EVERY_BYTE;

const MIRRORS_FILES: u8 = 1;
const MIRRORS_RANKS: u8 = 2;
const TRANSPOSES: u8 = 4;

/// A symmetry of the board. It transposes or not, and then mirrors files, ranks, both or neither.
///
/// ```
/// use antitb_tables::index::Symmetry;
///
/// let (b1, g1) = (1 << 1, 1 << 6);
/// let with_pawns: Vec<_> = Symmetry::group(true).map(|symmetry| symmetry.image(b1)).collect();
/// assert_eq!(with_pawns, [b1, g1]);
/// assert_eq!(Symmetry::group(false).count(), 8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    /// The one that moves nothing.
    pub const IDENTITY: Symmetry = Symmetry(0);
    /// The bits of a symmetry's number.
    pub(super) const BITS: u32 = 3;

    /// The symmetry numbered by the low bits of `number`.
    #[inline(always)]
    pub(crate) const fn numbered(number: u32) -> Symmetry {
        Symmetry(number as u8 & 7)
    }

    #[inline(always)]
    pub(crate) const fn number(self) -> u32 {
        self.0 as u32
    }

    /// The symmetries that keep values, the identity first. Pawns allow only mirrored files.
    #[inline(always)]
    pub fn group(has_pawns: bool) -> impl Iterator<Item = Symmetry> + Clone {
        (0..if has_pawns { 2 } else { 8 }).map(Symmetry)
    }

    /// The symmetries whose numbers are the bits of `set`.
    #[inline(always)]
    pub(crate) fn among(set: u8) -> impl Iterator<Item = Symmetry> {
        squares(set.into()).map(|number| Symmetry(number.index() as u8))
    }

    #[inline(always)]
    pub(crate) const fn transposes(self) -> bool {
        self.0 & TRANSPOSES != 0
    }

    #[inline(always)]
    pub(crate) const fn mirrors_files(self) -> bool {
        self.0 & MIRRORS_FILES != 0
    }

    #[inline(always)]
    pub(crate) const fn mirrors_ranks(self) -> bool {
        self.0 & MIRRORS_RANKS != 0
    }

    /// Undoing takes the same steps backward, and a mirroring of files before a transposition is
    /// one of ranks after it. So the quarter turns, 5 and 6, undo each other, and the rest
    /// themselves.
    #[inline(always)]
    pub const fn inverse(self) -> Symmetry {
        Symmetry([0, 1, 2, 3, 4, 6, 5, 7][self.0 as usize & 7])
    }

    /// This one and then `next`. Where that transposes, it makes ranks of the files that this one
    /// has mirrored, and files of the ranks.
    #[inline(always)]
    pub(super) const fn then(self, next: Symmetry) -> Symmetry {
        let exchanged = [0, 2, 1, 3, 4, 6, 5, 7][self.0 as usize & 7];
        Symmetry(if next.transposes() { exchanged } else { self.0 } ^ next.0)
    }

    /// Mirrors the ranks first if `turned`, as an exchange of colours does.
    ///
    /// Mirrorings commute, so that toggles `MIRRORS_RANKS`, which is 1 shifted by one. But a
    /// transposition in between makes ranks of files, and then it toggles `MIRRORS_FILES`.
    #[inline(always)]
    pub(crate) const fn after_turning(self, turned: bool) -> Symmetry {
        Symmetry(self.0 ^ (turned as u8) << !self.transposes() as u8)
    }

    /// The images of up to eight squares, one in each byte. An unused byte counts as a1.
    #[inline(always)]
    pub fn bytes(self, squares: u64) -> u64 {
        let transposed = (squares & FILE_BITS) << 3 | squares >> 3 & FILE_BITS;
        let mirror = [0, FILE_BITS, RANK_BITS, FILE_BITS | RANK_BITS][self.0 as usize & 3];
        (if self.transposes() { transposed } else { squares }) ^ mirror
    }

    /// The images of the lowest two squares of a key, in fewer instructions than those of all eight.
    #[inline(always)]
    pub(crate) fn inner_squares(self, key: u64) -> u64 {
        const MIRRORS: u64 = 0x3f3f_3838_0707_0000;
        let transposed = (key & 0x0707) << 3 | key >> 3 & 0x0707;
        let mirror = MIRRORS.wrapping_shr(16 * self.number());
        (std::hint::select_unpredictable(self.transposes(), transposed, key) ^ mirror) & 0xffff
    }

    /// [`Symmetry::bytes`] without a branch, for the symmetry in the low bits of `number`.
    #[inline(always)]
    pub(super) fn bytes_by_number(number: u64, squares: u64) -> u64 {
        let only_if = |step: u8| (number >> step.trailing_zeros() & 1).wrapping_neg();
        let turned =
            squares ^ (squares ^ Symmetry(TRANSPOSES).bytes(squares)) & only_if(TRANSPOSES);
        turned ^ FILE_BITS & only_if(MIRRORS_FILES) ^ RANK_BITS & only_if(MIRRORS_RANKS)
    }

    #[inline(always)]
    pub(crate) fn square(self, square: usize) -> usize {
        self.bytes(square as u64) as usize & 63
    }

    /// The images of the squares of a bitboard.
    #[inline(always)]
    pub fn image(self, set: u64) -> u64 {
        self.inverse().preimage(set)
    }

    /// The squares whose images are in `set`.
    #[inline(always)]
    pub(crate) fn preimage(self, mut set: u64) -> u64 {
        if self.mirrors_files() {
            set = Symmetry::mirror_files(set);
        }
        if self.mirrors_ranks() {
            set = Symmetry::mirror_ranks(set);
        }
        if self.transposes() { Symmetry::transpose(set) } else { set }
    }

    /// [`Symmetry::preimage`] without a branch, for vectors in which each set has its own symmetry.
    #[inline(always)]
    pub(crate) fn preimage_by_number(number: u64, set: u64) -> u64 {
        let pick = |step: u8, before: u64, after: u64| {
            before ^ (before ^ after) & (number >> step.trailing_zeros() & 1).wrapping_neg()
        };
        let set = pick(MIRRORS_FILES, set, Symmetry::mirror_files(set));
        let set = pick(MIRRORS_RANKS, set, Symmetry::mirror_ranks(set));
        pick(TRANSPOSES, set, Symmetry::transpose(set))
    }

    /// A rank is a byte.
    #[inline(always)]
    pub(crate) fn mirror_ranks(set: u64) -> u64 {
        set.swap_bytes()
    }

    /// Reversing all bits mirrors both ways, and then the ranks are put back.
    #[inline(always)]
    pub(crate) fn mirror_files(set: u64) -> u64 {
        Symmetry::mirror_ranks(set.reverse_bits())
    }

    /// Exchanges bit `k` of each square's file with bit `k` of its rank, for `k` from 0 to 2.
    ///
    /// Only the squares on which the two differ move. Each mask has those where the file's bit is
    /// the set one, and their partners lie `(8 - 1) << k` higher.
    #[inline(always)]
    pub(crate) fn transpose(set: u64) -> u64 {
        let set = delta_swap(set, 0x00aa_00aa_00aa_00aa, 7);
        let set = delta_swap(set, 0x0000_cccc_0000_cccc, 14);
        delta_swap(set, 0x0000_0000_f0f0_f0f0, 28)
    }
}

/// Exchanges each bit of `mask` with the one `delta` above it, by flipping both where they differ.
#[inline(always)]
fn delta_swap(set: u64, mask: u64, delta: u32) -> u64 {
    let differing = (set ^ set >> delta) & mask;
    set ^ differing ^ differing << delta
}

#[cfg(test)]
mod tests {
    use antitb_rules::MIRROR_RANKS;
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn by_coordinates(symmetry: Symmetry, square: usize) -> usize {
        let (file, rank) = (square % 8, square / 8);
        let (file, rank) = if symmetry.transposes() { (rank, file) } else { (file, rank) };
        let file = if symmetry.mirrors_files() { 7 - file } else { file };
        8 * if symmetry.mirrors_ranks() { 7 - rank } else { rank } + file
    }

    #[test]
    fn sets_squares_and_inverses_agree() {
        for symmetry in Symmetry::group(false) {
            for square in 0..64 {
                let image = by_coordinates(symmetry, square);
                assert_eq!(symmetry.square(square), image);
                assert_eq!(symmetry.preimage(1 << image), 1 << square);
                assert_eq!(symmetry.inverse().square(image), square);
                assert_eq!(symmetry.after_turning(true).square(square ^ MIRROR_RANKS), image);
                assert_eq!(symmetry.after_turning(false), symmetry);
                for next in Symmetry::group(false) {
                    assert_eq!(symmetry.then(next).square(square), by_coordinates(next, image));
                }
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn many_squares_move_as_each_does(number in 0..8u32, set: u64, bytes: [u8; 8]) {
            let symmetry = Symmetry::numbered(number);
            let images = squares(set).map(|square| 1 << by_coordinates(symmetry, square.index()));
            prop_assert_eq!(symmetry.image(set), images.sum::<u64>());
            prop_assert_eq!(Symmetry::preimage_by_number(number.into(), symmetry.image(set)), set);
            let list = bytes.map(|byte| byte % 64);
            let images = list.map(|square| by_coordinates(symmetry, square.into()) as u8);
            prop_assert_eq!(symmetry.bytes(u64::from_le_bytes(list)).to_le_bytes(), images);
            prop_assert_eq!(symmetry.inner_squares(u64::from_le_bytes(list)), u64::from_le_bytes(images) & 0xffff);
        }
    }
}
