//! Planes and row numbers in a checkpoint.

use std::io::{self, Read, Write};

use antitb_support::stored_as;
use borsh::{BorshDeserialize, BorshSerialize};
use byteorder::{ByteOrder, LE};

use super::plane::Plane;
use super::row::Row;
use super::values::{Side, Values};
use crate::index::{Rows, TableRow};

stored_as!(TableRow, |row| row.0, |number| TableRow(number));
stored_as!(Rows { start, end });
stored_as!(Side { forced, values });
stored_as!(Values, |values| values.planes[..], |planes| Values {
    planes: Vec::into_iter(planes).collect()
});

impl BorshSerialize for Plane {
    fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
        self.len().serialize(out)?;
        let mut bytes = [0; size_of::<Row>()];
        self.iter().try_for_each(|row| {
            LE::write_u64_into(&row.0, &mut bytes);
            out.write_all(&bytes)
        })
    }
}

impl BorshDeserialize for Plane {
    fn deserialize_reader<R: Read>(file: &mut R) -> io::Result<Plane> {
        let mut plane = Plane::new(usize::deserialize_reader(file)?);
        let mut bytes = [0; size_of::<Row>()];
        for row in plane.iter_mut() {
            file.read_exact(&mut bytes)?;
            LE::read_u64_into(&bytes, &mut row.0);
        }
        Ok(plane)
    }
}
