//! `find`, against a probe of every placement.

use std::collections::BTreeSet;

use antitb::{Color, Material, Position, Rules, Square, Tablebase, Wdl};

use crate::common::{antitb, three_man_tables};
use crate::{Scratch, assert_has};

type Condition<'a> = &'a dyn Fn(&Position) -> bool;

fn find(args: &str) -> crate::common::Run {
    antitb(three_man_tables(), &[&["find"], &args.split(' ').collect::<Vec<_>>()[..]].concat())
}

/// The same for all positions that symmetry makes of each other.
fn class(position: &Position) -> (Color, Vec<(usize, Color, u8)>) {
    let material = Material::of(position);
    if material.is_symmetric() && position.turn() == Color::Black {
        return class(&position.with_colors_swapped());
    }
    let image = |symmetry: usize| {
        let men = (0..64).filter_map(|square| {
            let (color, role) = position.man_at(Square::at(square))?;
            let turned = if symmetry < 4 { square } else { 8 * (square % 8) + square / 8 };
            Some((turned ^ [0, 0o07, 0o70, 0o77][symmetry % 4], color, role as u8))
        });
        Vec::from_iter(BTreeSet::from_iter(men))
    };
    (position.turn(), (0..if material.pawns() > 0 { 2 } else { 8 }).map(image).min().unwrap())
}

fn placements(material: Material) -> Vec<Position> {
    material.list().fold(
        Color::ALL.map(Position::empty).into(),
        |found: Vec<Position>, (color, role)| {
            let squares = if role == antitb::Role::Pawn { 8..56 } else { 0..64 };
            let with_man = |mut position: Position, square| {
                position.man_at(square).is_none().then(|| {
                    position.toggle(color, role, square);
                    position
                })
            };
            let longer = |&position| {
                squares.clone().filter_map(move |square| with_man(position, Square::at(square)))
            };
            found.iter().flat_map(longer).collect()
        },
    )
}

#[test]
fn each_class_that_meets_the_conditions_comes_once() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    let (wdl, dtz) = (
        |at: &Position| tables.wdl(at).unwrap(),
        |at: &Position| tables.value(at).unwrap().dtz.abs(),
    );
    let is_zugzwang = |at: &Position| {
        let passed = Position::new(at.bitboards(), !at.turn(), None, 0).unwrap();
        wdl(at) as i8 / 2 + wdl(&passed) as i8 / 2 < 0 && !at.has_capture() && !passed.has_capture()
    };
    let has_only_move = |at: &Position| {
        let moves = tables.ranked_moves(at).unwrap();
        moves.len() > 1 && moves[1].category != moves[0].category
    };
    let queries: [(&str, Condition); 9] = [
        ("KvR", &|_| true),
        ("PvP --dtz 0", &|at| dtz(at) == 0),
        ("RvK --turn white --dtz 2..9", &|at| {
            at.turn() == Color::White && (2..=9).contains(&dtz(at))
        }),
        ("NvN --turn black --category loss,draw", &|at| {
            at.turn() == Color::Black && wdl(at) < Wdl::Win
        }),
        ("NvN --zugzwang", &is_zugzwang),
        ("NvKN --zugzwang", &is_zugzwang),
        ("PvK --only-move", &has_only_move),
        ("NvKP --category win --dtz 3..", &|at| wdl(at) == Wdl::Win && dtz(at) >= 3),
        ("BvP --dtz ..1 --category loss", &|at| wdl(at) == Wdl::Loss && dtz(at) <= 1),
    ];
    for (args, is_met) in queries {
        let material = args.split(' ').next().unwrap().parse().unwrap();
        let rows = find(&format!("{args} --format fen")).exits(0).stdout;
        let found = Vec::from_iter(rows.lines().map(|fen| fen.parse::<Position>().unwrap()));
        assert!(found.iter().all(|at| Material::of(at) == material && is_met(at)), "{args}");
        let expected =
            BTreeSet::from_iter(placements(material).iter().filter(|at| is_met(at)).map(class));
        assert!(!expected.is_empty() && found.len() == expected.len(), "{args}: {}", found.len());
        assert!(BTreeSet::from_iter(found.iter().map(class)) == expected, "{args}");
    }
}

#[test]
fn cursed_wins_are_found_by_their_distance() {
    let tables = Scratch::new();
    tables.antitb(&["generate", "KBNvK"]).exits(0);
    let found =
        tables.antitb(&["find", "KBNvK", "--dtz", "144..", "--category", "cursed-win", "--json"]);
    let distances =
        BTreeSet::from_iter(found.exits(0).json().iter().map(|row| row["dtz"].as_i64()));
    assert_eq!(distances, [Some(144)].into());
}

#[test]
fn rows_are_those_of_probe_and_the_same_on_any_threads() {
    let scratch = Scratch::new();
    for (style, json) in [("", &[][..]), (" --json", &["--json"])] {
        let rows = find(&format!("KPvR --limit 9000 --threads 1{style}")).exits(0).stdout;
        assert_eq!(rows.lines().count(), 9000);
        for format in ["fen", "epd"] {
            let batch = scratch.file(
                "batch",
                find(&format!("KPvR --limit 9000 --threads 4 --format {format}")).stdout,
            );
            let probe = [&["probe", "--no-moves", "--batch", &batch], json].concat();
            assert!(antitb(three_man_tables(), &probe).exits(0).stdout == rows, "{format}{style}");
        }
    }
    assert_has(&find("KvR --only-move --limit 1 --format epd").stdout, " - - bm ");
}

#[test]
fn the_memory_that_a_refusal_names_is_enough() {
    let refusal = find("KRvN --threads 1 --memory 1M").exits(3).stderr;
    let needed = refusal.split_once(" needs ").unwrap().1.split(' ').next().unwrap();
    find(&format!("KRvN --threads 1 --limit 1 --memory {needed}M")).exits(0);
}

#[test]
fn a_bad_request_says_why() {
    assert_has(&find("KvR --dtz 9..3").exits(2).stderr, "lesser number first");
    assert_has(&find("KvR --dtz=-5").exits(2).stderr, "without a sign");
    assert_has(&find("KvR --category won").exits(2).stderr, "cursed-win");
    assert_has(&find("KRvBN").exits(3).stderr, "antitb generate KRvBN");
    assert_has(&find("KQRBvKQR").exits(3).stderr, "too many");
    assert_has(&find("KvR --dtz 99").exits(0).stderr, "found 0 positions");
}
