//! Boards of hexagonal cells: their shape, names, groups and drawing.
//!
//! Both boards are cut from a rhombus in which each row lies half a cell to the right of the one
//! above. A letter names a column, which slants down to the right, and a number names a row.

use std::fmt;
use std::ops::{Not, Range};

/// An index into a grid's cells, row by row.
pub(crate) type Cell = usize;

/// Column and row, from 0.
type Place = (i32, i32);

const STEPS: [Place; 6] = [(0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1)];

pub(crate) const MAX_HEX_SIZE: u8 = 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Color {
    Black,
    White,
}

impl Color {
    pub(crate) const ALL: [Color; 2] = [Color::Black, Color::White];

    pub(crate) fn symbol(self) -> char {
        ['X', 'O'][self as usize]
    }

    /// The border bits of the two sides that this colour owns in Hex.
    pub(crate) fn hex_sides(self) -> u64 {
        [0b0011, 0b1100][self as usize]
    }
}

impl Not for Color {
    type Output = Color;

    fn not(self) -> Color {
        Color::ALL[1 - self as usize]
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["Black", "White"][*self as usize])
    }
}

#[derive(Debug)]
pub(crate) struct Grid {
    places: Vec<Place>,
    neighbours: Vec<Vec<Cell>>,
    /// For each cell, one bit for each part of the border that it touches.
    borders: Vec<u64>,
}

impl Grid {
    /// A rhombus whose border has four parts: top, bottom, left and right.
    pub(crate) fn hex(size: u8) -> Grid {
        let last = i32::from(size) - 1;
        let places: Vec<_> = rhombus(size.into()).collect();
        let sides = |&(column, row): &Place| {
            let touches = [row == 0, row == last, column == 0, column == last];
            (0..4).map(|side| u64::from(touches[side]) << side).sum()
        };
        let borders = places.iter().map(sides).collect();
        Grid::new(places, borders)
    }

    /// A rhombus of 10 by 10 less its sharp corners, with 33 border cells around it.
    pub(crate) fn star() -> Grid {
        let places: Vec<_> =
            rhombus(10).filter(|(column, row)| (5..=14).contains(&(column + row))).collect();
        let outside = |place| around(place).filter(|next| !places.contains(next));
        let mut ring: Vec<_> = places.iter().copied().flat_map(outside).collect();
        ring.sort_unstable();
        ring.dedup();
        let bit = |place| 1u64 << ring.partition_point(|&other| other < place);
        let borders = places.iter().map(|&place| outside(place).map(bit).sum()).collect();
        Grid::new(places, borders)
    }

    fn new(places: Vec<Place>, borders: Vec<u64>) -> Grid {
        let cell_at = |place| places.iter().position(|&other| other == place);
        let neighbours =
            places.iter().map(|&place| around(place).filter_map(cell_at).collect()).collect();
        Grid { places, neighbours, borders }
    }

    pub(crate) fn cells(&self) -> Range<Cell> {
        0..self.places.len()
    }

    pub(crate) fn name(&self, cell: Cell) -> String {
        let (column, row) = self.places[cell];
        format!("{}{}", letter(column), row + 1)
    }

    pub(crate) fn find(&self, name: &str) -> Option<Cell> {
        self.cells().find(|&cell| self.name(cell).eq_ignore_ascii_case(name))
    }

    /// For each group of this colour that reaches the border, the parts of it that it touches.
    pub(crate) fn border_groups(
        &self,
        stones: &[Option<Color>],
        color: Color,
    ) -> impl Iterator<Item = u64> {
        let mut unvisited: Vec<_> = stones.iter().map(|&stone| stone == Some(color)).collect();
        let mut waiting = Vec::with_capacity(stones.len());
        self.cells().filter_map(move |start| {
            if self.borders[start] == 0 || !std::mem::take(&mut unvisited[start]) {
                return None;
            }
            let mut touched = 0;
            waiting.push(start);
            while let Some(cell) = waiting.pop() {
                touched |= self.borders[cell];
                let neighbours = self.neighbours[cell].iter().copied();
                waiting.extend(neighbours.filter(|&next| std::mem::take(&mut unvisited[next])));
            }
            Some(touched)
        })
    }

    /// The board as text, with a letter at the head of each column and a number after each row.
    pub(crate) fn draw(&self, stones: &[Option<Color>], marked: Option<Cell>) -> String {
        let mut labels = Vec::new();
        for (cell, &(column, row)) in self.places.iter().enumerate() {
            let symbol = stones[cell].map_or('.', Color::symbol);
            let text =
                if marked == Some(cell) { format!("({symbol})") } else { format!(" {symbol}") };
            labels.push(((column, row), text));
            if !self.places.contains(&(column, row - 1)) {
                labels.push(((column, row - 1), format!(" {}", letter(column))));
            }
            if !self.places.contains(&(column + 1, row)) {
                labels.push(((column + 1, row), format!(" {}", row + 1)));
            }
        }
        labels.sort_by_key(|&((column, row), _)| (row, column));
        let across = |(column, row): Place| 4 * column + 2 * row;
        let left = labels.iter().map(|&(place, _)| across(place)).min().unwrap_or(0);
        let lines = labels.chunk_by(|a, b| a.0.1 == b.0.1).map(|row| {
            row.iter().fold(String::new(), |line, (place, text)| {
                format!("{line:width$}{text}", width = (across(*place) - left) as usize)
            })
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

fn rhombus(size: i32) -> impl Iterator<Item = Place> {
    (0..size).flat_map(move |row| (0..size).map(move |column| (column, row)))
}

fn around((column, row): Place) -> impl Iterator<Item = Place> {
    STEPS.into_iter().map(move |(right, down)| (column + right, row + down))
}

fn letter(column: i32) -> char {
    char::from(b'a' + column as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_star_board_has_75_cells_6_corners_and_33_border_cells() {
        let grid = Grid::star();
        let rows: Vec<_> = grid.places.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len).collect();
        assert_eq!(rows, [5, 6, 7, 8, 9, 10, 9, 8, 7, 6]);
        let touching = |count| grid.borders.iter().filter(|b| b.count_ones() == count).count();
        assert_eq!([0, 2, 3].map(touching), [48, 21, 6]);
        assert_eq!(grid.borders.iter().fold(0, |all, bits| all | bits).count_ones(), 33);
    }

    #[test]
    fn a_drawing_labels_columns_and_rows_and_marks_the_last_stone() {
        let stones = [Some(Color::Black), None, None, Some(Color::White)];
        assert_eq!(Grid::hex(2).draw(&stones, Some(3)), " a   b\n   X   .   1\n     .  (O)  2");
    }
}
