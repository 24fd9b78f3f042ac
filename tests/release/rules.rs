//! Positions, moves, materials and results.

use std::error::Error;
use std::fmt::Display;
use std::hash::Hash;
use std::ops::{Neg, Not};
use std::str::FromStr;

use antitb::{
    Bitboards, Category, Color, Material, MaterialError, Move, Position, PositionError, Role,
    Rules, Square, Wdl,
};

use crate::{KINGS, PROMOTION, Plain, STALEMATE, fen, material, names, play};

const _: () = {
    let _: fn(Role) -> char = Role::letter;
    let _: fn(char) -> Option<Role> = Role::from_letter;
    let _: fn(u8) -> Option<Square> = Square::new;
    let _: fn(&str) -> Option<Square> = Square::from_name;
    let _: fn(Square) -> usize = Square::index;
    let _: fn(Move) -> Square = Move::from;
    let _: fn(Move) -> Square = Move::to;
    let _: fn(Move) -> Option<Role> = Move::promotion;
    let _: fn(Wdl) -> &'static str = Category::name;
    let _: fn(&Position) -> Material = Material::of;
    let _: fn(usize) -> Vec<Material> = Material::all;
    let _: fn(Material) -> usize = Material::men;
    let _: fn(Material) -> Material = Material::table;
    let _: fn(Material) -> Vec<Material> = Material::dependencies;
    let _: fn(Bitboards, Color, Option<Square>, u32) -> Result<Position, PositionError> =
        Position::new;
    let _: fn(&Position) -> Color = Position::turn;
    let _: fn(&Position) -> u32 = Position::clock;
    let _: fn(Position, u32) -> Position = Position::with_clock;
    let _: fn(&Position) -> Option<Square> = Position::en_passant;
    let _: fn(&Position) -> Bitboards = Position::bitboards;
    let _: fn(&Position, Square) -> Option<(Color, Role)> = Position::man_at;
    let _: fn(&Position) -> Vec<Move> = Position::moves;
    let _: fn(&Position, &str) -> Option<Move> = Position::parse_uci;
    let _: fn(&Position, Move) -> bool = Position::is_zeroing;
    let _: fn(&Position, Move) -> Option<Position> = Position::play;
    let _: fn(&Position, Rules) -> Option<Wdl> = Position::outcome;
    let _: fn(String) -> PositionError = PositionError::Syntax;
    let _: fn(String) -> PositionError = PositionError::Impossible;
};

fn square(name: &str) -> Square {
    Square::from_name(name).expect(name)
}

#[test]
fn the_types_of_the_game_keep_their_traits() {
    implements!(Color, Role, Square, Move, Wdl, Material: Plain + Copy + Ord + Hash);
    implements!(Position, Rules, Bitboards: Plain + Copy + Eq + Hash);
    implements!(Color, Square, Move, Wdl, Material, Position, Rules: Display);
    implements!(Rules, Bitboards: Default);
    implements!(MaterialError, PositionError: Plain + Clone + Eq + Error);
    implements!(Material: FromStr<Err = MaterialError>);
    implements!(Position: FromStr<Err = PositionError>);
    implements!(Rules: FromStr<Err = String>);
    implements!(Color: Not<Output = Color>);
    implements!(Wdl: Neg<Output = Wdl>);
}

#[test]
fn squares_letters_and_names_are_known_at_compile_time() {
    const fn ends(mv: Move) -> [usize; 2] {
        [mv.from().index(), mv.to().index()]
    }
    const START: Position = Position::START;
    assert_eq!(ends(START.parse_uci("e2e4").unwrap()), [12, 28]);
    assert_eq!(const { [Square::new(63), Square::new(64)] }, [Some(square("h8")), None]);
    assert_eq!(const { (Role::Knight.letter(), Wdl::Win.name()) }, ('N', "win"));
    assert_eq!(square("E4").to_string(), "e4");
    assert!(square("h1") < square("a2"));
}

#[test]
fn there_are_five_results_from_minus_two_to_two() {
    let results = [Wdl::Loss, Wdl::BlessedLoss, Wdl::Draw, Wdl::CursedWin, Wdl::Win];
    for wdl in results {
        let (number, name) = match wdl {
            Wdl::Loss => (-2, "loss"),
            Wdl::BlessedLoss => (-1, "blessed-loss"),
            Wdl::Draw => (0, "draw"),
            Wdl::CursedWin => (1, "cursed-win"),
            Wdl::Win => (2, "win"),
        };
        assert_eq!((wdl as i32, -wdl as i32), (number, -number));
        assert_eq!((wdl.name(), wdl.to_string().as_str()), (name, name));
    }
    assert!(results.is_sorted());
    assert_eq!(size_of::<Wdl>(), 1);
}

#[test]
fn there_are_two_colours_and_six_roles() {
    for color in [Color::White, Color::Black] {
        let expected = match color {
            Color::White => (0, "White", Color::Black),
            Color::Black => (1, "Black", Color::White),
        };
        assert_eq!((color as usize, color.to_string().as_str(), !color), expected);
    }
    assert!(Color::White < Color::Black);

    let roles = ['k', 'Q', 'r', 'B', 'n', 'P'].map(|letter| Role::from_letter(letter).unwrap());
    for (index, role) in roles.into_iter().enumerate() {
        let letter = match role {
            Role::King => 'K',
            Role::Queen => 'Q',
            Role::Rook => 'R',
            Role::Bishop => 'B',
            Role::Knight => 'N',
            Role::Pawn => 'P',
        };
        assert_eq!((role as usize, role.letter()), (index, letter));
    }
    assert!(roles.is_sorted());
}

#[test]
fn the_rule_sets_differ_in_a_stalemate() {
    for (rules, name, result) in
        [(Rules::Lichess, "lichess", Wdl::Win), (Rules::Fics, "fics", Wdl::Draw)]
    {
        assert_eq!((name.parse(), rules.to_string().as_str()), (Ok(rules), name));
        assert_eq!(fen(STALEMATE).outcome(rules), Some(result));
        assert_eq!(fen(KINGS).outcome(rules), None);
    }
    assert_eq!(Rules::default(), Rules::Lichess);
    assert!("?".parse::<Rules>().is_err());
}

#[test]
fn eight_bitboards_make_a_position() {
    let board = Bitboards {
        white: 0xffff,
        black: 0xffff << 48,
        kings: 0x1000_0000_0000_0010,
        queens: 0x0800_0000_0000_0008,
        rooks: 0x8100_0000_0000_0081,
        bishops: 0x2400_0000_0000_0024,
        knights: 0x4200_0000_0000_0042,
        pawns: 0x00ff_0000_0000_ff00,
    };
    let Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns } =
        Bitboards::default();
    assert_eq!([white, black, kings, queens, rooks, bishops, knights, pawns], [0u64; 8]);

    let start = Position::new(board, Color::White, None, 7).unwrap();
    assert_eq!(start, Position::START.with_clock(7));
    assert_eq!((start.bitboards(), start.turn(), start.clock()), (board, Color::White, 7));
    assert_eq!(start.to_string(), "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 7 1");
    assert_eq!(start.man_at(square("d8")), Some((Color::Black, Role::Queen)));
    assert_eq!((start.man_at(square("d4")), start.moves().len()), (None, 20));

    let doubled = Position::new(Bitboards { queens: board.kings, ..board }, Color::White, None, 0);
    assert!(matches!(doubled, Err(PositionError::Impossible(_))));
}

#[test]
fn a_fen_is_read_in_each_released_spelling() {
    for text in [
        "8/8/8/8/8/3K4/8/4k3 w",
        "8/8/8/8/8/3K4/8/4k3 w - -",
        "8/8/8/8/8/3K4/8/4k3_w_-_-_0_1",
        "8/8/8/8/8/3K4/8/4k3\tw\tKQkq\te6\t0\t1",
        "\"8/8/8/8/8/3K4/8/4k3 w - - 0 1\"",
        "[FEN \"8/8/8/8/8/3K4/8/4k3 w - - 0 1\"]",
    ] {
        assert_eq!(fen(text).to_string(), KINGS, "{text}");
    }
    assert_eq!(fen("8/8/8/8/8/3K4/8/4k3 w - - hmvc 9;").clock(), 9);
    assert!(matches!("?".parse::<Position>(), Err(PositionError::Syntax(_))));
}

#[test]
fn captures_are_compulsory_and_a_pawn_may_become_a_king() {
    let before = fen("8/8/8/8/1p6/8/P7/8 w");
    let after = play(before, "a2a4");
    assert_eq!((after.en_passant(), before.en_passant()), (Some(square("a3")), None));
    assert_eq!(names(after.moves()), ["b4a3"]);
    assert_eq!((after.parse_uci("b4b3"), before.play(after.moves()[0])), (None, None));

    let (pawn, kings) = (fen(PROMOTION), fen(KINGS));
    let (crowning, step) = (pawn.parse_uci("a7a8k").unwrap(), kings.parse_uci("d3d2").unwrap());
    assert_eq!((crowning.promotion(), step.promotion()), (Some(Role::King), None));
    assert_eq!((pawn.is_zeroing(crowning), kings.is_zeroing(step)), (true, false));
    assert_eq!(crowning.to_string(), "a7a8k");
}

#[test]
fn a_material_names_its_table_and_those_that_it_needs() {
    let typed = material("nvrk");
    assert_eq!(names([typed, typed.table()]), ["NvKR", "KRvN"]);
    assert_eq!((typed.men(), Material::of(&fen(PROMOTION))), (3, material("PvK")));
    let mut needed = names(typed.table().dependencies());
    needed.sort();
    assert_eq!(needed, ["KvN", "RvN"]);
    assert!(material("KvN") < material("KvP") && material("KvP") < typed);
    assert_eq!([2, 3, 4].map(|men| Material::all(men).len()), [21, 147, 714]);
    assert!("?".parse::<Material>().is_err());
}
