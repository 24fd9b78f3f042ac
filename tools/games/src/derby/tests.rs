use super::*;

const E2_PAWN: Piece = Piece(12);
const E7_PAWN: Piece = Piece(20);

fn with_only(pieces: &[(Piece, Role, Square)], seed: u64) -> Derby {
    let mut derby = Derby::new(seed);
    derby.board = [[None; 8]; 8];
    pieces.iter().for_each(|&(piece, role, square)| derby.put(piece, role, square));
    derby
}

#[test]
fn a_derby_starts_from_the_chess_position() {
    let rows = Derby::new(0).rows();
    assert_eq!(rows[..3], ["RNBQKBNR", "PPPPPPPP", "        "]);
    assert!(rows.iter().eq(rows.iter().rev()));
}

#[test]
fn a_derby_never_gains_a_piece_and_ends_by_turn_1000() {
    for seed in 0..500 {
        let mut derby = Derby::new(seed);
        let mut before: Vec<_> = Piece::all().collect();
        while derby.advance() {
            let after: Vec<_> = derby.survivors().collect();
            assert!(after.iter().all(|piece| before.contains(piece)), "seed {seed}");
            assert_eq!(derby.board.iter().flatten().flatten().count(), after.len());
            assert!(derby.turn() <= 1000);
            before = after;
        }
        assert!(before.len() == 1 || (before.len() > 1 && derby.turn() == 1000), "seed {seed}");
    }
}

#[test]
fn bishops_on_opposite_colours_both_win_after_1000_turns() {
    let mut derby = with_only(&[(Piece(2), Bishop, (2, 0)), (Piece(5), Bishop, (5, 0))], 0);
    while derby.advance() {}
    assert_eq!((derby.turn(), derby.survivors().count()), (1000, 2));
}

#[test]
fn pieces_move_as_in_chess_and_capture_their_own_colour() {
    let moves = |role| with_only(&[(Piece(0), role, (3, 3))], 0).targets(Piece(0)).len();
    assert_eq!([King, Queen, Rook, Bishop, Knight].map(moves), [8, 27, 14, 13, 8]);
    assert_eq!(Derby::new(0).targets(Piece(0)), [(1, 0), (0, 1)]);
}

#[test]
fn a_pawn_also_captures_straight_ahead_and_by_its_double_step() {
    let targets = |pawn, from, other| {
        with_only(&[(pawn, Pawn, from), (Piece(0), Rook, other)], 0).targets(pawn)
    };
    assert_eq!(targets(E2_PAWN, (4, 1), (4, 2)), [(4, 2)]);
    assert_eq!(targets(E2_PAWN, (4, 1), (4, 3)), [(4, 2), (4, 3)]);
    assert_eq!(targets(E2_PAWN, (4, 2), (5, 3)), [(4, 3), (5, 3)]);
    assert_eq!(targets(E7_PAWN, (4, 6), (3, 5)), [(4, 5), (4, 4), (3, 5)]);
}

#[test]
fn a_pawn_promotes_to_each_of_five_pieces_equally_often() {
    let mut counts = [0; 6];
    for seed in 0..5000 {
        let mut derby = with_only(&[(E7_PAWN, Pawn, (4, 1))], seed);
        derby.move_at_random(E7_PAWN);
        counts[derby.role(E7_PAWN) as usize] += 1;
    }
    assert!(counts[..5].iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    assert_eq!(counts[Pawn as usize], 0);
}

#[test]
fn a_parallel_tally_equals_its_games_played_in_turn() {
    assert_eq!(Tally::of(200, 7), (7..207).fold(Tally::default(), Tally::with_game));
}

#[test]
fn a_tally_gives_the_mean_and_the_quantiles_of_its_lengths() {
    let tally = Tally { lengths: [(10, 1), (20, 2), (70, 1)].into(), ..Tally::default() };
    assert_eq!(tally.mean_turns(), 30.0);
    assert_eq!([0.0, 0.5, 1.0].map(|share| tally.turns_within(share)), [10, 20, 70]);
}
