//! `find`, against a probe of every placement.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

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
    assert_has(&find("KQRBvKQRB").exits(3).stderr, "too many");
    assert_has(&find("KvR --dtz 99").exits(0).stderr, "found 0 positions");
}

fn drawn(args: &str) -> Vec<Position> {
    let rows = find(&format!("{args} --format fen")).exits(0).stdout;
    rows.lines().map(|fen| fen.parse().unwrap()).collect()
}

/// Pearson's test, at five standard deviations: each outcome must come as often as its weight says.
#[track_caller]
fn assert_even<T: Eq + Hash>(drawn: impl Iterator<Item = T>, weights: HashMap<T, f64>, args: &str) {
    let mut counts: HashMap<&T, f64> = weights.keys().map(|outcome| (outcome, 0.0)).collect();
    drawn.for_each(|outcome| *counts.get_mut(&outcome).expect(args) += 1.0);
    let scale = counts.values().sum::<f64>() / weights.values().sum::<f64>();
    let term = |(outcome, weight): (&T, &f64)| {
        (counts[outcome] - scale * weight).powi(2) / (scale * weight)
    };
    let (sum, freedom) = (weights.iter().map(term).sum::<f64>(), weights.len() as f64 - 1.0);
    assert!((sum - freedom).abs() < 5.0 * (2.0 * freedom).sqrt(), "{args}: {sum} for {freedom}");
}

#[test]
fn each_placement_that_meets_the_conditions_is_drawn_as_often() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    let dtz = |at: &Position| tables.value(at).unwrap().dtz;
    let listed = |args: &str| {
        let classes = BTreeSet::from_iter(drawn(args).iter().map(class));
        move |at: &Position| classes.contains(&class(at))
    };
    let is_listed = listed("NvKN --zugzwang --dtz 3..5");
    // Between them: common and rare values, like men, like sides, and conditions that no file counts.
    let queries: [(&str, Condition); 8] = [
        ("PvN", &|_| true),
        ("RvK --category win", &|at| dtz(at) > 0),
        ("RvK --dtz 30..", &|at| dtz(at).abs() >= 30),
        ("KvNN --dtz 9..12 --turn black", &|at| {
            at.turn() == Color::Black && (9..=12).contains(&dtz(at).abs())
        }),
        ("PvP --dtz 0 --category win", &|at| at.outcome(Rules::Lichess).is_some()),
        ("NvN --zugzwang", &listed("NvN --zugzwang")),
        ("NvKN --zugzwang --dtz 3..5", &|at| (3..=5).contains(&dtz(at).abs()) && is_listed(at)),
        ("PvK --only-move", &listed("PvK --only-move")),
    ];
    for (args, is_met) in queries {
        let all = placements(args.split(' ').next().unwrap().parse().unwrap());
        let weights = HashMap::from_iter(all.into_iter().filter(is_met).map(|at| (at, 1.0)));
        let count = (5 * weights.len()).max(20_000);
        let found = drawn(&format!("{args} --random {count} --seed 1"));
        assert_eq!(found.len(), count, "{args}");
        assert_even(found.into_iter(), weights, args);
    }
}

#[test]
fn a_set_is_drawn_from_in_proportion_to_the_positions_of_each_material() {
    let tables = Tablebase::open(three_man_tables(), Rules::Lichess);
    let mut weights = HashMap::new();
    for table in Material::all(3).into_iter().filter(|table| table.men() == 3) {
        for material in [table, table.swapped()] {
            let stats = tables.stats(material).unwrap();
            weights.insert((material, Color::White), stats.white.loss as f64);
            weights.insert((material, Color::Black), stats.black.loss as f64);
        }
    }
    weights.retain(|_, weight| *weight > 0.0);
    let found = drawn("--men 3 --category loss --random 50000 --seed 2");
    assert!(found.iter().all(|at| tables.wdl(at).unwrap() == Wdl::Loss));
    assert_even(found.iter().map(|at| (Material::of(at), at.turn())), weights, "--men 3");

    // With like sides, a table has only one colouring.
    let materials = Material::all(2).into_iter().flat_map(|table| [table, table.swapped()]);
    let weights = materials.map(|material| (material, placements(material).len() as f64));
    let found = drawn("--men 2 --turn black --random 20000 --seed 3");
    assert!(found.iter().all(|at| at.turn() == Color::Black));
    assert_even(found.iter().map(Material::of), weights.collect(), "--men 2");
}

#[test]
fn a_seed_fixes_the_rows_on_any_threads() {
    let scratch = Scratch::new();
    for args in ["--men 3", "KPvR --only-move", "KvR --dtz 30.."] {
        let rows = |more| find(&format!("{args} --random 3000 {more}")).exits(0).stdout;
        let first = rows("--seed 5 --threads 1");
        assert!(first == rows("--seed 5 --threads 4") && first != rows("--seed 6"), "{args}");
        let batch = scratch.file("batch", rows("--seed 5 --format fen"));
        let probe = ["probe", "--no-moves", "--batch", &batch];
        assert!(antitb(three_man_tables(), &probe).exits(0).stdout == first, "{args}");
    }
    let fresh = find("KRvN --random 9").exits(0);
    let seed = fresh.stderr.lines().next().unwrap().rsplit_once(' ').unwrap().1;
    assert_eq!(find(&format!("KRvN --random 9 --seed {seed}")).stdout, fresh.stdout);
}

#[test]
fn a_draw_that_cannot_be_made_ends_and_says_why() {
    // No file counts the last two, so they have to be looked for.
    for args in
        ["--men 3 --dtz 200..", "PvP --dtz 0 --category win --only-move", "BvB --only-move --dtz 9"]
    {
        let run = find(&format!("{args} --random 5")).exits(0);
        assert_eq!(run.stdout, "");
        assert_has(&run.stderr, "none meets the conditions");
    }
    assert_has(&find("--men 4 --random 5").exits(3).stderr, "lacks 567 tables");
    assert_has(&find("KRvBN --random 5").exits(3).stderr, "antitb generate KRvBN");
    assert_has(&find("--men 3").exits(2).stderr, "--random");
    assert_has(&find("KvR --seed 3").exits(2).stderr, "--random");
    assert_has(&find("KvR --men 3 --random 1").exits(2).stderr, "cannot be used with");
}
