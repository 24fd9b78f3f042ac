//! The bytes of a proof file. docs/proofs.md describes them.
//!
//! A node is a strategy and names no position, so all the positions that the same moves win share
//! one. Every reference points forward.

use std::fmt::Write as _;
use std::ops::Range;

use antitb_rules::{Color, Line, MAX_MEN, Material, Move, Role, Rules, Square};
use antitb_support::varint;
use byteorder::{BE, ByteOrder, LE};

use super::ProofError;

const MAGIC: &[u8; 8] = b"antitbPF";
const VERSION: u16 = 1;
pub(super) const HEADER_BYTES: usize = 32;
const VERSION_AT: usize = 8;
const RULES_AT: usize = 10;
const CATALOG_LENGTH_AT: usize = 12;
const NODES_LENGTH_AT: usize = 16;
const CATALOG_CHECKSUM_AT: usize = 20;
const NODES_CHECKSUM_AT: usize = 24;
const HEADER_CHECKSUM_AT: usize = 28;
const RULES: [Rules; 2] = [Rules::Lichess, Rules::Fics];

/// The most plies that a proof may run on from its root.
pub const MAX_PLIES: usize = 1000;

/// Shared nodes let a few bytes stand for any number of positions. Real proofs have under five
/// for each byte, and a limit keeps a hostile file from tying up its reader.
const MAX_POSITIONS_PER_BYTE: u64 = 1024;

pub(super) const OVER: u8 = 0;
pub(super) const TABLE: u8 = 1;
pub(super) const MANY_MOVES: u8 = 2;
/// Set in the first byte of a node that is one move, whose child comes next.
pub(super) const LINK: u8 = 0x80;

/// A position that a proof wins, and the line that leads to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    /// The proof starts at its end.
    pub line: Line,
    /// The side that wins.
    pub winner: Color,
    /// The size of the proof. A transposition counts once where the clock is 0.
    pub positions: u64,
    /// The most plies from the root to a leaf.
    pub longest: u32,
    /// The offset of its first node.
    pub node: u32,
}

/// All that a file says besides its nodes.
#[derive(Clone)]
pub(super) struct Catalog {
    pub(super) rules: Rules,
    pub(super) tables: Vec<Material>,
    pub(super) roots: Vec<Root>,
}

/// A move as the file has it: origin, destination and promotion, in 6, 6 and 3 bits.
pub fn move_code(m: Move) -> u16 {
    let promotion = m.promotion().map_or(0, |role| role as usize + 1);
    (m.from().index() | m.to().index() << 6 | promotion << 12) as u16
}

/// An unknown code gives a move that is never legal.
#[inline]
pub fn move_of_code(code: u16) -> Move {
    let (from, to) = (Square::at(code.into()), Square::at(usize::from(code >> 6)));
    match usize::from(code >> 12) {
        0 => Move::new(from, to, None),
        role @ 1..=5 => Move::new(from, to, Some(Role::PIECES[role - 1])),
        _ => Move::new(from, from, None),
    }
}

/// The part of a file that holds the strategies.
#[derive(Clone, Copy)]
pub struct Nodes<'a>(pub(super) &'a [u8]);

/// What a proof says of a position.
pub enum Node<'a> {
    /// The game is over.
    Over,
    /// A table wins, with a capture, a pawn move or the end of the game within `plies`.
    Table {
        /// At most this many.
        plies: u8,
    },
    /// The winner's one move, or every defence.
    Moves(Edges<'a>),
}

/// Moves and their nodes. Where the bytes make no sense, it gives a node that does not exist.
#[derive(Clone)]
pub struct Edges<'a> {
    /// From the next move to the end of the nodes, which is at `end`.
    rest: &'a [u8],
    end: usize,
    left: usize,
    is_link: bool,
}

impl<'a> Nodes<'a> {
    /// The node at an offset, unless the bytes there make no sense.
    #[inline]
    pub fn get(self, node: u32) -> Option<Node<'a>> {
        let (mut rest, end) = (self.0.get(node as usize..)?, self.0.len());
        if rest.first()? & LINK != 0 {
            return Some(Node::Moves(Edges { rest, end, left: 1, is_link: true }));
        }
        let left = match *rest.split_off_first()? {
            OVER => return Some(Node::Over),
            TABLE => return Some(Node::Table { plies: *rest.first()? }),
            MANY_MOVES => varint::take(&mut rest).filter(|count| (1..512).contains(count))?,
            tag => usize::from(tag - MANY_MOVES),
        };
        Some(Node::Moves(Edges { rest, end, left, is_link: false }))
    }
}

impl Edges<'_> {
    #[inline]
    fn read(&mut self) -> Option<(Move, u32)> {
        let mut code = BE::read_u16(self.rest.split_off(..2)?);
        let mut distance = 0;
        if self.is_link {
            code ^= u16::from(LINK) << 8;
        } else {
            distance = varint::take(&mut self.rest)?;
        }
        let node = (self.end - self.rest.len()).checked_add(distance)?;
        Some((move_of_code(code), node.try_into().ok()?))
    }
}

impl Iterator for Edges<'_> {
    type Item = (Move, u32);

    #[inline]
    fn next(&mut self) -> Option<(Move, u32)> {
        self.left = self.left.checked_sub(1)?;
        Some(self.read().unwrap_or((move_of_code(0), u32::MAX)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Edges<'_> {}

/// Checks the header with which a file of `file_length` starts, and gives its rules.
pub(super) fn check_header(name: &str, file: &[u8], file_length: u64) -> Result<Rules, ProofError> {
    let damaged = |reason: &str| ProofError::damaged(name, reason);
    if !file.starts_with(MAGIC) || file.len() < HEADER_BYTES {
        return Err(damaged("it does not start as a proof file does"));
    }
    let word = |at: usize| LE::read_u32(&file[at..]);
    if crc32fast::hash(&file[..HEADER_CHECKSUM_AT]) != word(HEADER_CHECKSUM_AT) {
        return Err(damaged("its header fails its checksum"));
    }
    let version = LE::read_u16(&file[VERSION_AT..]);
    if version > VERSION {
        return Err(ProofError::NewerVersion { name: name.into(), version });
    }
    let rules = RULES.get(usize::from(LE::read_u16(&file[RULES_AT..])));
    let rules = *rules.ok_or_else(|| damaged("it names unknown rules"))?;
    let (catalog_length, nodes_length) = (word(CATALOG_LENGTH_AT), word(NODES_LENGTH_AT));
    let length = HEADER_BYTES as u64 + u64::from(catalog_length) + u64::from(nodes_length);
    if file_length != length {
        return Err(damaged(&format!("it has {file_length} bytes, and should have {length}")));
    }
    Ok(rules)
}

/// Reads all but the nodes, and says where those lie.
pub(super) fn parse(name: &str, file: &[u8]) -> Result<(Catalog, Range<usize>), ProofError> {
    let damaged = |reason: &str| ProofError::damaged(name, reason);
    let rules = check_header(name, file, file.len() as u64)?;
    let word = |at: usize| LE::read_u32(&file[at..]);
    let nodes = HEADER_BYTES + word(CATALOG_LENGTH_AT) as usize..file.len();
    let text = &file[HEADER_BYTES..nodes.start];
    if crc32fast::hash(text) != word(CATALOG_CHECKSUM_AT) {
        return Err(damaged("its list of roots fails its checksum"));
    }
    let catalog = str::from_utf8(text).ok().and_then(|text| parse_catalog(text, rules));
    let catalog = catalog.ok_or_else(|| damaged("its list of roots is unreadable"))?;
    if catalog.roots.iter().any(|root| root.positions > max_positions(nodes.len())) {
        return Err(damaged("it claims more positions than a file of its size may hold"));
    }
    Ok((catalog, nodes))
}

pub(super) fn max_positions(node_bytes: usize) -> u64 {
    MAX_POSITIONS_PER_BYTE * node_bytes as u64
}

pub(super) fn check_nodes(name: &str, file: &[u8], nodes: Nodes<'_>) -> Result<(), ProofError> {
    if crc32fast::hash(nodes.0) == LE::read_u32(&file[NODES_CHECKSUM_AT..]) {
        return Ok(());
    }
    Err(ProofError::damaged(name, "its moves fail their checksum"))
}

fn parse_catalog(text: &str, rules: Rules) -> Option<Catalog> {
    let mut catalog = Catalog { rules, tables: Vec::new(), roots: Vec::new() };
    for row in text.lines() {
        match *row.split('\t').collect::<Vec<_>>() {
            ["table", name] => {
                catalog.tables.push(name.parse().ok().filter(|m: &Material| m.men() <= MAX_MEN)?);
            }
            ["root", winner, node, positions, longest, fen, moves] => catalog.roots.push(Root {
                line: parse_line(fen, moves)?,
                winner: Color::ALL.into_iter().find(|color| color.to_string() == winner)?,
                positions: positions.parse().ok()?,
                longest: longest.parse().ok()?,
                node: node.parse().ok()?,
            }),
            _ => return None,
        }
    }
    Some(catalog).filter(|catalog| !catalog.roots.is_empty())
}

fn parse_line(fen: &str, moves: &str) -> Option<Line> {
    let mut line = Line { start: fen.parse().ok()?, moves: Vec::new() };
    let mut position = line.start;
    for uci in moves.split_whitespace() {
        let m = position.parse_uci(uci)?;
        line.moves.push(m);
        position = position.after(m);
    }
    Some(line)
}

pub(super) fn assemble(catalog: &Catalog, nodes: &[u8]) -> Vec<u8> {
    let mut text = String::new();
    for table in &catalog.tables {
        let _ = writeln!(text, "table\t{table}");
    }
    for Root { line, winner, positions, longest, node } in &catalog.roots {
        let moves: Vec<_> = line.moves.iter().map(Move::to_string).collect();
        let (fen, moves) = (line.start, moves.join(" "));
        let _ = writeln!(text, "root\t{winner}\t{node}\t{positions}\t{longest}\t{fen}\t{moves}");
    }
    let mut file = [&[0; HEADER_BYTES], text.as_bytes(), nodes].concat();
    file[..MAGIC.len()].copy_from_slice(MAGIC);
    LE::write_u16(&mut file[VERSION_AT..], VERSION);
    LE::write_u16(&mut file[RULES_AT..], catalog.rules as u16);
    LE::write_u32(&mut file[CATALOG_LENGTH_AT..], text.len() as u32);
    LE::write_u32(&mut file[NODES_LENGTH_AT..], nodes.len() as u32);
    seal(&mut file);
    file
}

/// Sets the checksums to those of whatever the file holds.
pub fn seal(file: &mut [u8]) {
    let Some((header, body)) = file.split_at_mut_checked(HEADER_BYTES) else { return };
    let catalog_length = LE::read_u32(&header[CATALOG_LENGTH_AT..]) as usize;
    let (catalog, nodes) = body.split_at(catalog_length.min(body.len()));
    LE::write_u32(&mut header[CATALOG_CHECKSUM_AT..], crc32fast::hash(catalog));
    LE::write_u32(&mut header[NODES_CHECKSUM_AT..], crc32fast::hash(nodes));
    let checksum = crc32fast::hash(&header[..HEADER_CHECKSUM_AT]);
    LE::write_u32(&mut header[HEADER_CHECKSUM_AT..], checksum);
}
