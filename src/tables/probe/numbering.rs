//! A perfect hash of materials, built at compile time: two look-ups and a sum number any table.
//!
//! One side's men are first a *code*, with the count of each role as a digit. Codes are then
//! numbered densely, in the order of strength by which `Material::table` chooses White.

use antitb_rules::{MAX_MEN, Role};

/// A side has at most five men, so each count is a digit in this base.
const BASE: usize = MAX_MEN;
/// What one man of each role adds to a code. Kings weigh most, so stronger sides have greater codes.
const DIGITS: [usize; 6] = [BASE.pow(5), BASE.pow(4), BASE.pow(3), BASE.pow(2), BASE, 1];
/// The sides of fewer than `n` men. Such a side is `n - 1` choices among six roles and "no man", in
/// no order, and there are C(n + 5, 6) of those.
const SIDES_BELOW: [usize; MAX_MEN + 1] = [0, 1, 7, 28, 84, 210, 462];
const SIDES: usize = SIDES_BELOW[MAX_MEN];

struct Numbering {
    /// By code.
    sides: [u16; (MAX_MEN - 1) * DIGITS[0] + 1],
    /// For the stronger side, the number of its first table.
    first_tables: [u16; SIDES],
    tables: usize,
}

const fn men_in(mut code: usize) -> usize {
    let mut men = 0;
    while code > 0 {
        (men, code) = (men + code % BASE, code / BASE);
    }
    men
}

static NUMBERING: Numbering = {
    let mut numbering = Numbering { sides: [0; _], first_tables: [0; _], tables: 0 };
    let (mut code, mut next) = (0, SIDES_BELOW);
    while code < numbering.sides.len() {
        let men = men_in(code);
        if men < MAX_MEN {
            numbering.sides[code] = next[men] as u16;
            next[men] += 1;
        }
        code += 1;
    }
    // Each side gets a run of numbers: one for every side that is no stronger and fits beside it.
    let (mut side, mut men) = (1, 1);
    while side < SIDES {
        men += (side == SIDES_BELOW[men + 1]) as usize;
        let fitting = SIDES_BELOW[MAX_MEN + 1 - men];
        numbering.first_tables[side] = numbering.tables as u16;
        numbering.tables += if fitting <= side { fitting } else { side + 1 };
        side += 1;
    }
    numbering
};

/// Every table's number is below this.
pub(super) fn tables() -> usize {
    NUMBERING.tables
}

/// The number of a side of at most five men.
#[inline(always)]
pub(super) fn side(count: impl Fn(Role) -> usize) -> usize {
    let mut code = 0;
    for role in Role::ALL {
        code += count(role) * DIGITS[role as usize];
    }
    NUMBERING.sides[code].into()
}

/// The number of the table with these two sides, in either order.
#[inline(always)]
pub(super) fn table(white: usize, black: usize) -> usize {
    usize::from(NUMBERING.first_tables[white.max(black)]) + white.min(black)
}
