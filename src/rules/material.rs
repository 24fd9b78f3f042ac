//! Which men are on the board: the name of a table.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::{Color, Position, Role};

/// The most men that a table can have.
pub const MAX_MEN: usize = 7;

/// White's men and Black's, written like `KRvN`.
///
/// A material and its mirror image in colour share one table, named by [`Material::table`].
///
/// ```
/// let material: antitb::Material = "nvrk".parse()?;
/// assert_eq!(material.to_string(), "NvKR");
/// assert_eq!(material.table().to_string(), "KRvN");
/// # Ok::<(), antitb::MaterialError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Material([[u8; 6]; 2]);

/// Why a text names no material.
///
/// ```
/// let error = "KRN".parse::<antitb::Material>().unwrap_err();
/// assert!(error.to_string().contains("such as KRvN"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is no material: {reason}")]
pub struct MaterialError {
    text: String,
    reason: String,
}

impl Material {
    /// The men of a position.
    pub fn of(position: &Position) -> Material {
        Material(
            Color::ALL
                .map(|color| Role::ALL.map(|role| position.men(color, role).count_ones() as u8)),
        )
    }

    /// Every table of up to `men` men (seven at most), each after those that it depends on.
    ///
    /// ```
    /// assert_eq!(antitb::Material::all(4).len(), 714);
    /// ```
    pub fn all(men: usize) -> Vec<Material> {
        let mut found = BTreeSet::new();
        let mut layer = BTreeSet::from([Material([[0; 6]; 2])]);
        for _ in 0..men.min(MAX_MEN) {
            let grown = layer.iter().flat_map(|material| {
                Color::ALL
                    .into_iter()
                    .flat_map(|color| Role::ALL.map(|role| material.with(color, role).table()))
            });
            layer = grown.collect();
            found.extend(layer.iter().filter(|material| material.has_both_sides()));
        }
        found.into_iter().collect()
    }

    /// The number of men.
    pub fn men(self) -> usize {
        self.side_men(Color::White) + self.side_men(Color::Black)
    }

    /// The same men with the longer side, or else the stronger, as White.
    #[must_use]
    pub fn table(self) -> Material {
        let strength = |color| (self.side_men(color), self.0[color as usize]);
        if strength(Color::White) >= strength(Color::Black) { self } else { self.swapped() }
    }

    /// The tables that one move can lead to, in order.
    ///
    /// ```
    /// let material: antitb::Material = "KRvN".parse()?;
    /// assert_eq!(format!("{:?}", material.dependencies()), "[KvN, RvN]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dependencies(self) -> Vec<Material> {
        let successors = Color::ALL.into_iter().flat_map(|mover| self.successors(mover));
        BTreeSet::from_iter(successors.map(Material::table)).into_iter().collect()
    }

    fn with(mut self, color: Color, role: Role) -> Material {
        self.0[color as usize][role as usize] += 1;
        self
    }

    fn without(mut self, color: Color, role: Role) -> Material {
        self.0[color as usize][role as usize] -= 1;
        self
    }
}

#[doc(hidden)]
impl Material {
    /// The other materials, with men on both sides, that a move of `mover` can leave.
    pub fn successors(self, mover: Color) -> Vec<Material> {
        let captures = |before: Material, victims: &'static [Role]| {
            let present = victims.iter().filter(move |&&role| self.count(!mover, role) > 0);
            present.map(move |&role| before.without(!mover, role))
        };
        let mut found: Vec<_> = captures(self, &Role::ALL).collect();
        if self.count(mover, Role::Pawn) > 0 {
            for role in Role::PIECES {
                let promoted = self.without(mover, Role::Pawn).with(mover, role);
                found.push(promoted);
                // No pawn stands where one that promotes could take it.
                found.extend(captures(promoted, &Role::PIECES));
            }
        }
        found.retain(|material| material.has_both_sides());
        found
    }

    /// These tables and all that play can lead to from them, each after those that it depends on.
    pub fn closure(materials: impl IntoIterator<Item = Material>) -> Vec<Material> {
        let mut found = BTreeSet::new();
        let mut waiting: Vec<_> = materials.into_iter().map(Material::table).collect();
        while let Some(material) = waiting.pop() {
            if material.has_both_sides() && found.insert(material) {
                waiting.extend(material.dependencies());
            }
        }
        found.into_iter().collect()
    }

    pub fn count(self, color: Color, role: Role) -> usize {
        self.0[color as usize][role as usize].into()
    }

    pub fn side_men(self, color: Color) -> usize {
        self.0[color as usize].iter().map(|&count| usize::from(count)).sum()
    }

    pub fn pawns(self) -> usize {
        self.count(Color::White, Role::Pawn) + self.count(Color::Black, Role::Pawn)
    }

    /// Without men on both sides the game is over, and there is no table.
    pub fn has_both_sides(self) -> bool {
        Color::ALL.into_iter().all(|color| self.side_men(color) > 0)
    }

    pub fn is_symmetric(self) -> bool {
        self.0[0] == self.0[1]
    }

    pub fn swapped(self) -> Material {
        Material([self.0[1], self.0[0]])
    }

    /// Each man, White's first, in the order of the name.
    pub fn list(self) -> impl Iterator<Item = (Color, Role)> {
        let kinds = Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| (color, role)));
        kinds.flat_map(move |(color, role)| {
            std::iter::repeat_n((color, role), self.count(color, role))
        })
    }

    pub fn from_list(men: impl IntoIterator<Item = (Color, Role)>) -> Material {
        men.into_iter()
            .fold(Material([[0; 6]; 2]), |material, (color, role)| material.with(color, role))
    }
}

/// Fewer men come first, then fewer pawns, so that play only leads to lesser materials.
impl Ord for Material {
    fn cmp(&self, other: &Material) -> Ordering {
        let key = |m: &Material| (m.men(), m.pawns(), m.side_men(Color::White), Reverse(m.0));
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Material {
    fn partial_cmp(&self, other: &Material) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Material {
    type Err = MaterialError;

    fn from_str(text: &str) -> Result<Material, MaterialError> {
        let error = |reason: &str| MaterialError {
            text: text.chars().take(40).collect(),
            reason: reason.into(),
        };
        let (white, black) = text
            .trim()
            .split_once(['v', 'V'])
            .ok_or_else(|| error("write White's men, a v, then Black's, such as KRvN"))?;
        let mut material = Material([[0; 6]; 2]);
        for (color, letters) in [(Color::White, white), (Color::Black, black)] {
            if !(1..=16).contains(&letters.chars().count()) {
                return Err(error("each side needs from 1 to 16 men"));
            }
            for letter in letters.chars() {
                let role = Role::from_letter(letter)
                    .ok_or_else(|| error(&format!("{letter:?} is none of K, Q, R, B, N and P")))?;
                material = material.with(color, role);
            }
        }
        Ok(material)
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name: String = self.list().map(|(_, role)| role.letter()).collect();
        name.insert(self.side_men(Color::White), 'v');
        f.pad(&name)
    }
}

impl fmt::Debug for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{positions, seeded};

    #[test]
    fn the_sets_have_their_known_sizes() {
        let sizes = [3, 4, 5, 6, 7].map(|men| Material::all(men).len());
        assert_eq!(sizes, [147, 714, 714 + 1932, 714 + 1932 + 5754, 8400 + 15_120]);
    }

    #[test]
    fn a_table_sorts_after_all_that_it_depends_on() {
        for material in Material::all(5) {
            assert!(material.dependencies().iter().all(|&other| other < material), "{material}");
        }
    }

    proptest! {
        #![proptest_config(seeded(100_000))]

        #[test]
        fn every_move_leads_to_the_same_table_or_a_dependency(position in positions(Material::all(4))) {
            let material = Material::of(&position);
            for next in position.moves().into_iter().map(|m| Material::of(&position.after(m))) {
                let is_table = next != material && next.has_both_sides();
                prop_assert!(!is_table || material.dependencies().contains(&next.table()));
            }
        }
    }
}
