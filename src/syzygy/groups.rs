//! The placements of a group of men, in the order in which Syzygy numbers them.

/// The squares of a group's men.
pub(crate) type Squares = Vec<u8>;

/// The triangle a1-d1-d4, to which symmetry brings the first piece. Those off the diagonal lead.
const TRIANGLE: [u8; 10] = [1, 2, 3, 10, 11, 19, 0, 9, 18, 27];
const OFF_DIAGONAL: usize = 6;

fn is_on_diagonal(square: u8) -> bool {
    square / 8 == square % 8
}

fn is_below_diagonal(square: u8) -> bool {
    square / 8 < square % 8
}

/// The images of a square of the triangle, clockwise round the board.
fn images(square: u8) -> Squares {
    let turned = 8 * (square % 8) + square / 8;
    let all = [
        square,
        turned,
        turned ^ 0o70,
        square ^ 0o70,
        square ^ 0o77,
        turned ^ 0o77,
        turned ^ 7,
        square ^ 7,
    ];
    all.into_iter().step_by(if is_on_diagonal(square) { 2 } else { 1 }).collect()
}

/// Each choice of so many of the numbers below `limit`, by its greatest number, then its next.
pub(crate) fn combinations(limit: usize, count: usize) -> Vec<Squares> {
    let Some(fewer) = count.checked_sub(1) else { return vec![Vec::new()] };
    let ending_in = |last| {
        combinations(last, fewer).into_iter().map(move |rest| [rest, vec![last as u8]].concat())
    };
    (0..limit).flat_map(ending_in).collect()
}

/// Two or three pieces of which none is like another. The first that is off the diagonal is below it.
pub(crate) fn unlike_pieces(count: usize) -> Vec<Squares> {
    let mut all = Vec::new();
    for on_diagonal in 0..=count {
        let mut found = vec![Vec::new()];
        for man in 0..count {
            let choices = match man {
                0 if on_diagonal == 0 => TRIANGLE[..OFF_DIAGONAL].to_vec(),
                0 => TRIANGLE[OFF_DIAGONAL..].to_vec(),
                _ if man < on_diagonal => {
                    (0..64).filter(|&square| is_on_diagonal(square)).collect()
                }
                _ if man == on_diagonal => {
                    (0..64).filter(|&square| is_below_diagonal(square)).collect()
                }
                _ => (0..64).collect(),
            };
            let longer = |taken: &Squares| {
                let free = choices.iter().filter(|square| !taken.contains(square));
                Vec::from_iter(free.map(|&square| [&taken[..], &[square]].concat()))
            };
            found = found.iter().flat_map(longer).collect();
        }
        all.extend(found);
    }
    all
}

/// Like pieces. The first has the earliest square of the triangle that any has an image in.
pub(crate) fn like_pieces(count: usize) -> Vec<Squares> {
    let ranking = Vec::from_iter(TRIANGLE.into_iter().flat_map(images));
    if count > 2 {
        return TRIANGLE.into_iter().flat_map(|first| led_by(first, &ranking, count)).collect();
    }
    let pairs = |first: u8| {
        let mut seconds =
            ranking.split(|&square| square == first).next_back().unwrap_or_default().to_vec();
        // Some pairs are images of others: by a quarter turn, or in the diagonal.
        seconds.retain(|&second| match is_on_diagonal(first) {
            false => second != images(first)[2],
            true => is_on_diagonal(second) || is_below_diagonal(second),
        });
        seconds.sort_by_key(|&second| (is_on_diagonal(first) && !is_on_diagonal(second), second));
        seconds.into_iter().map(move |second| vec![first, second])
    };
    TRIANGLE.into_iter().flat_map(pairs).collect()
}

/// Like pawns, of which the one nearest to an edge, and then to the first rank, is on this file.
pub(crate) fn leading_pawns(file: u8, count: usize) -> Vec<Squares> {
    let on_file = |file: u8| (1..7).map(move |rank| 8 * rank + file);
    let ranking = Vec::from_iter((0..4).flat_map(on_file).flat_map(|square| [square, square ^ 7]));
    on_file(file).flat_map(|first| led_by(first, &ranking, count)).collect()
}

/// So many like men, with the others on squares that follow the first's in a ranking. Those are
/// numbered from the end.
fn led_by(first: u8, ranking: &[u8], count: usize) -> Vec<Squares> {
    let later = Vec::from_iter(ranking.iter().copied().rev().take_while(|&square| square != first));
    let squares = |others: Squares| {
        [first].into_iter().chain(others.into_iter().map(|at| later[usize::from(at)])).collect()
    };
    combinations(later.len(), count - 1).into_iter().map(squares).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_have_as_many_placements_as_readers_allow_for() {
        let pieces = [unlike_pieces(3), unlike_pieces(2), like_pieces(2)];
        assert_eq!(pieces.map(|all| all.len()), [31_332, 518, 278]);
        assert_eq!([0, 1, 2, 3].map(|file| leading_pawns(file, 2).len()), [252, 180, 108, 36]);
    }
}
