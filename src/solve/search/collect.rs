//! Picks what is worth keeping of a tree, and closes it up: in its arena, or into a file.

use std::io::{self, Read, Write};
use std::sync::atomic::Ordering::Relaxed;

use borsh::{BorshDeserialize, BorshSerialize};

use super::arena::FIRST_WORD;
use super::edge::{Link, Solved};
use super::node::{EDGES_SHIFT, HEADER_WORDS, Node, edge_count};
use super::transpositions::Entry;
use super::tree::Tree;
use super::win::{IS_WIN, Win};

/// A node with less work is always cut down. Most nodes are such, and they are soon made again.
const LEAST_WORK: f32 = 16.0;

/// The words to keep, one bit for each. A word's new place follows from the bits before its own.
pub(crate) struct Kept<'a> {
    tree: &'a Tree,
    bits: Vec<u64>,
    /// For each group of 64, the new place of its first kept word. One more gives the end.
    places: Vec<u32>,
    least_work: f32,
}

impl<'a> Kept<'a> {
    /// Keeps the wins and open nodes below the root, and other wins of `least_work` positions or
    /// more. A node with less work than that is pruned: it loses its moves, and keeps only its estimate.
    fn new(tree: &'a Tree, least_work: f32) -> Kept<'a> {
        let arena = &tree.arena;
        let mut kept =
            Kept { tree, bits: vec![0; arena.end().div_ceil(64)], places: Vec::new(), least_work };
        let is_large = |link: &Link| matches!(link, Link::Solved(Solved::Won(_, win)) if win.size(arena) as f32 >= least_work);
        let mut pending =
            Vec::from_iter(tree.transpositions.entries().map(Entry::link).filter(is_large));
        pending.push(tree.root());
        while let Some(link) = pending.pop() {
            match link {
                Link::Open(number) if !kept.has(number as usize) => {
                    let node = Node::at(arena, number);
                    let is_whole = node.work() >= least_work || link == tree.root();
                    let edges = if is_whole { node.edges() } else { &[] };
                    kept.add(number, HEADER_WORDS + edges.len());
                    pending.extend(edges.iter().map(|word| node.edge(word).link()));
                }
                Link::Solved(Solved::Won(winner, win))
                    if !win.is_leaf() && !kept.has(win.0 as usize) =>
                {
                    kept.add(win.0, 1 + win.edges(arena).len());
                    pending.extend(
                        win.edges(arena).map(|edge| Link::Solved(Solved::Won(winner, edge.1))),
                    );
                }
                _ => {}
            }
        }
        let counts = kept.bits.iter().map(|bits| bits.count_ones()).chain([0]);
        kept.places = counts
            .scan(FIRST_WORD as u32, |sum, count| Some(std::mem::replace(sum, *sum + count)))
            .collect();
        kept
    }

    fn add(&mut self, first: u32, count: usize) {
        (first as usize..first as usize + count)
            .for_each(|at| self.bits[at / 64] |= 1 << (at % 64));
    }

    fn has(&self, at: usize) -> bool {
        self.bits.get(at / 64).is_some_and(|bits| bits >> (at % 64) & 1 != 0)
    }

    /// The new end of the arena.
    fn end(&self) -> usize {
        self.places[self.bits.len()] as usize
    }

    /// `None` if what it leads to is not kept.
    fn moved(&self, link: Link) -> Option<Link> {
        let place = |old: u32| {
            let (group, bit) = (old as usize / 64, old % 64);
            self.has(old as usize)
                .then(|| self.places[group] + (self.bits[group] & ((1 << bit) - 1)).count_ones())
        };
        match link {
            Link::Open(node) => place(node).map(Link::Open),
            Link::Solved(Solved::Won(winner, win)) if !win.is_leaf() => {
                place(win.0).map(|place| Link::Solved(Solved::Won(winner, Win(place))))
            }
            _ => Some(link),
        }
    }

    fn moved_entry(&self, entry: Entry) -> Option<Entry> {
        self.moved(entry.link()).map(|link| entry.with_link(link))
    }

    /// Gives the kept words in order, as they are to be. Each has been read before it is given.
    fn for_each_word(&self, mut give: impl FnMut(u64) -> io::Result<()>) -> io::Result<()> {
        let (words, mut at) = (&self.tree.arena.words, FIRST_WORD);
        while let Some(&bits) = self.bits.get(at / 64) {
            if !self.has(at) {
                at += (bits >> (at % 64)).trailing_zeros().min(64 - at as u32 % 64) as usize;
                continue;
            }
            let first = words[at].load(Relaxed);
            let header = if first & IS_WIN == 0 { HEADER_WORDS } else { 1 };
            let is_cut = edge_count(first) > 0 && !self.has(at + header);
            give(if is_cut { first & ((1 << EDGES_SHIFT) - 1) } else { first })?;
            words[at + 1..at + header].iter().try_for_each(|word| give(word.load(Relaxed)))?;
            let edges = if is_cut { 0 } else { edge_count(first) };
            for word in &words[at + header..][..edges] {
                let word = word.load(Relaxed);
                let link = self.moved(Link::of(word)).expect("what a kept edge leads to is kept");
                give(word & !Link::MASK | link.to_bits())?;
            }
            at += header + edges;
        }
        Ok(())
    }
}

impl Tree {
    /// As much as fits in so many words, or else no more than what has been proved.
    fn kept_within(&self, words: usize) -> Kept<'_> {
        let root_work = self.root_node().map_or(0.0, Node::work);
        let (mut least_work, all_work) = (LEAST_WORK, root_work.max(self.nodes() as f32));
        loop {
            let kept = Kept::new(self, least_work);
            if kept.end() <= words || least_work > all_work {
                return kept;
            }
            least_work *= (2.0 * kept.end() as f32 / words as f32).max(4.0);
        }
    }

    /// Frees half of the arena, and says whether the search can still get on. It cannot once what
    /// has been proved fills the arena, or once the parts that are dropped are larger than it.
    pub(crate) fn collect(&mut self) -> bool {
        let kept = self.kept_within(self.arena.words.len() / 2);
        let mut places = self.arena.words[FIRST_WORD..].iter();
        let close_up = |word| {
            places.next().expect("no word moves up").store(word, Relaxed);
            Ok(())
        };
        let root = kept.moved(self.root()).expect("the root is kept");
        kept.for_each_word(close_up).expect("nothing can fail");
        self.transpositions.revise(|entry| kept.moved_entry(entry));
        let (end, least_work) = (kept.end(), kept.least_work);
        self.arena.set_end(end);
        self.root = root;
        self.fullness() <= 0.75 && least_work * HEADER_WORDS as f32 <= self.arena.words.len() as f32
    }

    /// What a checkpoint holds of it.
    pub(crate) fn to_save(&self) -> Kept<'_> {
        self.kept_within(self.arena.words.len() / 2)
    }

    /// Reads what was saved, into `bytes` of memory or as much more as it needs.
    pub(crate) fn load(file: &mut impl Read, bytes: usize) -> io::Result<Tree> {
        let (nodes, root, end): (u64, u64, usize) = BorshDeserialize::deserialize_reader(file)?;
        let mut tree = Tree::new(bytes.max(Tree::bytes_for(end)))?;
        for word in &tree.arena.words[FIRST_WORD..end] {
            word.store(u64::deserialize_reader(file)?, Relaxed);
        }
        tree.arena.set_end(end);
        tree.widen()?;
        while let Some((key, rest)) = BorshDeserialize::deserialize_reader(file)? {
            tree.transpositions.put(Entry { key, rest });
        }
        (tree.nodes, tree.root) = (nodes.into(), Link::of(root));
        Ok(tree)
    }
}

impl BorshSerialize for Kept<'_> {
    fn serialize<W: Write>(&self, file: &mut W) -> io::Result<()> {
        let root = self.moved(self.tree.root()).expect("the root is kept");
        (self.tree.nodes(), root.to_bits(), self.end()).serialize(file)?;
        self.for_each_word(|word| word.serialize(file))?;
        let entries =
            self.tree.transpositions.entries().filter_map(|entry| self.moved_entry(entry));
        let entries = entries.map(|entry| Some((entry.key, entry.rest)));
        entries.chain([None]).try_for_each(|entry| entry.serialize(file))
    }
}
