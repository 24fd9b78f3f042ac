//! The eight symmetries of the board.

const BYTES: u64 = 0x0101_0101_0101_0101;

/// Reflects in the long diagonal if bit 2 is set, then mirrors files (bit 0) and ranks (bit 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub(crate) const IDENTITY: Symmetry = Symmetry(0);

    #[inline(always)]
    pub const fn numbered(number: u32) -> Symmetry {
        Symmetry(number as u8 & 7)
    }

    pub const fn number(self) -> u32 {
        self.0 as u32
    }

    /// The symmetries that keep values: pawns allow only the mirroring of files.
    #[inline(always)]
    pub fn group(has_pawns: bool) -> impl Iterator<Item = Symmetry> + Clone {
        (0..if has_pawns { 2 } else { 8 }).map(Symmetry)
    }

    #[inline(always)]
    pub const fn transposes(self) -> bool {
        self.0 & 4 != 0
    }

    #[inline(always)]
    pub(crate) const fn mirrors_files(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub(crate) const fn mirrors_ranks(self) -> bool {
        self.0 & 2 != 0
    }

    #[inline(always)]
    pub const fn inverse(self) -> Symmetry {
        Symmetry([0, 1, 2, 3, 4, 6, 5, 7][self.0 as usize & 7])
    }

    /// Turns the board over first if `turned`, as an exchange of colours does.
    #[inline(always)]
    pub(crate) const fn after_turning(self, turned: bool) -> Symmetry {
        Symmetry(self.0 ^ (turned as u8) << !self.transposes() as u8)
    }

    /// The images of up to eight squares, one in each byte.
    #[inline(always)]
    pub fn bytes(self, squares: u64) -> u64 {
        let transposed = (squares & (7 * BYTES)) << 3 | squares >> 3 & (7 * BYTES);
        let mirror = [0, 7 * BYTES, 56 * BYTES, 63 * BYTES][self.0 as usize & 3];
        (if self.transposes() { transposed } else { squares }) ^ mirror
    }

    #[inline(always)]
    pub fn square(self, square: usize) -> usize {
        self.bytes(square as u64) as usize & 63
    }

    /// The squares whose images are in `set`.
    #[inline(always)]
    pub fn preimage(self, mut set: u64) -> u64 {
        if self.mirrors_files() {
            set = Symmetry::mirror_files(set);
        }
        if self.mirrors_ranks() {
            set = set.swap_bytes();
        }
        if self.transposes() { Symmetry::transpose(set) } else { set }
    }

    #[inline(always)]
    pub(crate) fn mirror_files(set: u64) -> u64 {
        set.reverse_bits().swap_bytes()
    }

    #[inline(always)]
    pub fn transpose(set: u64) -> u64 {
        let exchange = |set: u64, mask: u64, distance: u32| {
            let differing = (set ^ set >> distance) & mask;
            set ^ differing ^ differing << distance
        };
        let set = exchange(set, 0x00aa_00aa_00aa_00aa, 7);
        exchange(exchange(set, 0x0000_cccc_0000_cccc, 14), 0x0000_0000_f0f0_f0f0, 28)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_squares_and_inverses_agree() {
        for symmetry in Symmetry::group(false) {
            for square in 0..64 {
                let image = symmetry.square(square);
                assert_eq!(symmetry.preimage(1 << image), 1 << square);
                assert_eq!(symmetry.inverse().square(image), square);
                assert_eq!(symmetry.after_turning(true).square(square ^ 56), image);
            }
        }
    }
}
