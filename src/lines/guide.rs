//! Known lines from a file, as hints for the solver.

use antitb_rules::Line;
use antitb_solve::prove::Guide;

use crate::pgn::{self, Game, Games, Unreadable};
use crate::text::TextError;

/// Adds games to the guide for a search of `root`, and says what is wrong with them.
///
/// One that is faulty from its own start may begin where `root` does, or at its end.
pub fn add_lines(
    guide: &mut Guide,
    mut games: Games,
    root: &Line,
) -> Result<Vec<Unreadable>, TextError> {
    let mut complaints = Vec::new();
    while let Some(game) = games.next().transpose()? {
        let mut faults = add_game(guide, game);
        for start in [root.start, root.end()] {
            if !faults.is_empty() {
                let again = pgn::games(games.last_text(), start).into_iter();
                if again.flat_map(|game| add_game(guide, game)).count() == 0 {
                    faults.clear();
                }
            }
        }
        complaints.extend(faults);
    }
    Ok(complaints)
}

fn add_game(guide: &mut Guide, game: Result<Game, Unreadable>) -> Vec<Unreadable> {
    let game = match game {
        Ok(game) => game,
        Err(fault) => return vec![fault],
    };
    let add = |leaf| {
        guide.add(&game.line(leaf));
        game.illegal_move(leaf)
            .map(|(_, reason)| Unreadable { row: game.row, reason: reason.into() })
    };
    game.leaves().into_iter().filter_map(add).collect()
}
