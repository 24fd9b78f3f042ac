//! A perfect hash of materials, built at compile time: two look-ups and a sum number any table.
//!
//! One side's men are first a *code*, with the count of each role as a digit. Codes are then
//! numbered densely, in the order of strength by which `Material::table` chooses White.

use antitb_rules::{Color, MAX_MEN, Material, Role};

/// The most men of the tables that are numbered so. Few folders have a larger table, and numbering
/// those too would triple the memory of every catalog.
pub(super) const USUAL_MEN: usize = MAX_MEN - 1;

/// A side has at most five men, so each count is a digit in this base.
const BASE: usize = USUAL_MEN;
/// What one man of each role adds to a code. Kings weigh most, so stronger sides have greater codes.
const DIGITS: [usize; 6] = [BASE.pow(5), BASE.pow(4), BASE.pow(3), BASE.pow(2), BASE, 1];
/// The sides of fewer than `n` men. Such a side is `n - 1` choices among six roles and "no man", in
/// no order, and there are C(n + 5, 6) of those.
const SIDES_BELOW: [usize; USUAL_MEN + 1] = [0, 1, 7, 28, 84, 210, 462];
const SIDES: usize = SIDES_BELOW[USUAL_MEN];

struct Numbering {
    /// By code.
    sides: [u16; (USUAL_MEN - 1) * DIGITS[0] + 1],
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
        if men < USUAL_MEN {
            numbering.sides[code] = next[men] as u16;
            next[men] += 1;
        }
        code += 1;
    }
    // Each side gets a run of numbers: one for every side that is no stronger and fits beside it.
    let (mut side, mut men) = (1, 1);
    while side < SIDES {
        men += (side == SIDES_BELOW[men + 1]) as usize;
        let fitting = SIDES_BELOW[USUAL_MEN + 1 - men];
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

/// The number of a side of at most five men. For a longer one it is arbitrary, or there is none.
#[inline(always)]
pub(super) fn side(count: impl Fn(Role) -> usize) -> Option<usize> {
    let mut code = 0;
    for role in Role::ALL {
        code += count(role) * DIGITS[role as usize];
    }
    NUMBERING.sides.get(code).map(|&side| side.into())
}

/// The number of the table with these two sides, in either order. If one of them has no men, it is a
/// number that no table has.
#[inline(always)]
pub(super) fn table(white: usize, black: usize) -> usize {
    usize::from(NUMBERING.first_tables[white.max(black)]) + white.min(black)
}

/// How many sides have exactly so many men.
const fn sides_of(men: usize) -> usize {
    multisets(Role::ALL.len(), men)
}

/// The ways to choose so many things of some `kinds`, in no order.
const fn multisets(kinds: usize, things: usize) -> usize {
    match things {
        0 => 1,
        _ => multisets(kinds, things - 1) * (kinds + things - 1) / things,
    }
}

/// How many of the tables with the most men have fewer than so many on the shorter side.
fn largest_tables_below(short: usize) -> usize {
    (1..short).map(|men| sides_of(men) * sides_of(MAX_MEN - men)).sum()
}

/// The number of every table with the most men is below this.
pub(super) fn largest_tables() -> usize {
    largest_tables_below(MAX_MEN.div_ceil(2))
}

/// The number of such a table. Its sides differ in length, so any two of them make one.
pub(super) fn largest_table(table: Material) -> usize {
    // The combinatorial number system, on the counts of men up to each role.
    let [long, short] = Color::ALL.map(|color| {
        let (mut men, mut number) = (0, 0);
        for (roles, &role) in (1..).zip(&Role::ALL[1..]) {
            men += table.count(color, role);
            number += multisets(men, roles);
        }
        number
    });
    let men = table.side_men(Color::Black);
    largest_tables_below(men) + long * sides_of(men) + short
}
