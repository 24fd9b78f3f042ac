//! A game as a tree of moves.

use antitb_rules::{Color, Draw, Line, Move, Position, Rules};
use smallvec::SmallVec;

use super::castling::Castling;

/// In the encoding of its file. Lichess puts a clock after every move, which needs no allocation.
pub type Comment = SmallVec<[u8; 24]>;

/// A game with its variations. The first node is the start, and each comes after its parent.
pub struct Game {
    /// Where it starts in its file, from 1.
    pub row: u64,
    pub tags: Vec<(String, Vec<u8>)>,
    pub nodes: Vec<Node>,
    pub result: &'static str,
    /// The rules that its Variant tag names.
    pub rules: Option<Rules>,
    /// Whether that variant has castling.
    pub has_castling: bool,
}

pub struct Node {
    pub parent: usize,
    /// The main line first.
    pub children: SmallVec<[usize; 2]>,
    pub ply: usize,
    pub step: Step,
    /// After the last legal move.
    pub position: Position,
    pub castling: Castling,
    pub nags: Vec<u8>,
    pub comments: SmallVec<[Comment; 1]>,
    /// The comments that stand before the first move of a variation.
    pub preface: Vec<Comment>,
}

pub enum Step {
    Start,
    Legal(Move),
    /// A sentence that names the move and the reason.
    Illegal(String),
    /// Giveaway's castling, as it was written. It cannot be played.
    Castles(String),
    /// It follows one of those.
    Unreached,
}

impl Step {
    /// Why it cannot be played.
    pub fn complaint(&self) -> Option<String> {
        match self {
            Step::Illegal(complaint) => Some(complaint.clone()),
            Step::Castles(castling) => Some(format!("{castling} cannot be played in antichess")),
            _ => None,
        }
    }
}

impl Game {
    pub fn new(start: Position) -> Game {
        let nodes = vec![Node::new(0, 0, Step::Start, start, Castling::default())];
        Game { row: 0, tags: Vec::new(), nodes, result: "*", rules: None, has_castling: false }
    }

    /// The text of a tag without its escapes. Bytes that are no UTF-8 are replaced.
    pub fn tag(&self, name: &str) -> Option<String> {
        let (_, value) = self.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name))?;
        // Any other backslash was left bare, as in a path.
        let text = String::from_utf8_lossy(value);
        let parts = text.split(r"\\").map(|part| part.replace("\\\"", "\""));
        Some(Vec::from_iter(parts).join("\\"))
    }

    /// Adds a tag, or replaces it.
    pub fn set_tag(&mut self, name: &str, text: &str) {
        self.tags.retain(|tag| !tag.0.eq_ignore_ascii_case(name));
        self.tags.push((name.into(), text.replace('\\', r"\\").replace('"', "\\\"").into()));
    }

    /// Names it as a chapter of a lichess study, whose board faces `side`.
    pub fn set_title(&mut self, title: &str, side: Color) {
        for (name, text) in [("Event", title), ("ChapterName", title), ("Orientation", side.name())]
        {
            self.set_tag(name, text);
        }
    }

    /// The web address of the game, as lichess and chess.com give it.
    pub fn link(&self) -> Option<String> {
        let is_address = |text: &String| {
            (text.starts_with("https://") || text.starts_with("http://"))
                && text.chars().all(|c| c.is_ascii_graphic())
        };
        ["Link", "Site"].into_iter().filter_map(|name| self.tag(name)).find(is_address)
    }

    /// As in `2026-01-31`, as far as it is known.
    pub fn date(&self) -> Option<String> {
        ["Date", "UTCDate"].into_iter().find_map(|name| {
            let text = self.tag(name)?;
            let is_number = |part: &&str| part.parse::<u16>().is_ok();
            let known = Vec::from_iter(text.trim().split(['.', '-', '/']).take_while(is_number));
            known.first().is_some_and(|year| year.len() == 4).then(|| known.join("-"))
        })
    }

    pub fn child(&self, node: usize, mv: Move) -> Option<usize> {
        self.nodes[node].children.iter().copied().find(|&child| self.nodes[child].mv() == Some(mv))
    }

    /// The node after a legal move, which becomes the last variation unless the game has it.
    pub fn add(&mut self, node: usize, mv: Move) -> usize {
        self.child(node, mv).unwrap_or_else(|| {
            let (id, parent) = (self.nodes.len(), &self.nodes[node]);
            let position = parent.position.after(mv);
            let castling = parent.castling.after(mv, &position);
            self.nodes.push(Node::new(node, parent.ply + 1, Step::Legal(mv), position, castling));
            self.nodes[node].children.push(id);
            id
        })
    }

    /// The last node of each line, in the order of the text.
    pub fn leaves(&self) -> Vec<usize> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![0]);
        while let Some(node) = waiting.pop() {
            let children = &self.nodes[node].children;
            leaves.extend(children.is_empty().then_some(node));
            waiting.extend(children.iter().rev());
        }
        leaves
    }

    /// The nodes from the start to `node`.
    pub fn path(&self, node: usize) -> Vec<usize> {
        let parent = |&node: &usize| (node > 0).then(|| self.nodes[node].parent);
        let mut path: Vec<_> = std::iter::successors(Some(node), parent).collect();
        path.reverse();
        path
    }

    /// The legal moves on the way to `node`.
    pub fn line(&self, node: usize) -> Line {
        let moves = self.path(node).into_iter().filter_map(|node| self.nodes[node].mv());
        Line { start: self.nodes[0].position, moves: moves.collect() }
    }

    /// The ply at which a rule drew the game on the way to `node`, and that rule.
    pub fn drawn_after(&self, node: usize, rules: Rules) -> Option<(usize, Draw)> {
        let mut history = Vec::new();
        self.path(node).into_iter().map(|node| &self.nodes[node]).find_map(|node| {
            // A position with other rights to castle is another position.
            if node.castling != self.nodes[node.parent].castling {
                history.clear();
            }
            let is_played = matches!(node.step, Step::Start | Step::Legal(_));
            let draw = node.position.draw(rules, &history).filter(|_| is_played);
            history.push(node.position);
            Some((node.ply, draw?))
        })
    }

    /// The ply and the complaint of the illegal move on the way to `node`, if there is one.
    pub fn illegal_move(&self, node: usize) -> Option<(usize, &str)> {
        self.path(node).into_iter().find_map(|node| match &self.nodes[node].step {
            Step::Illegal(complaint) => Some((self.nodes[node].ply, complaint.as_str())),
            _ => None,
        })
    }
}

impl Node {
    pub(super) fn new(
        parent: usize,
        ply: usize,
        step: Step,
        position: Position,
        castling: Castling,
    ) -> Node {
        let (children, nags, comments, preface) = Default::default();
        Node { parent, children, ply, step, position, castling, nags, comments, preface }
    }

    /// Lines share moves, and a file may be annotated twice.
    pub(crate) fn comment_once(&mut self, text: &str) {
        if self.comments.iter().all(|comment| **comment != *text.as_bytes()) {
            self.comments.push(text.as_bytes().into());
        }
    }

    pub fn mv(&self) -> Option<Move> {
        if let Step::Legal(m) = self.step { Some(m) } else { None }
    }
}
