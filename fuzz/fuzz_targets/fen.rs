//! Any text is refused, or read as a position that prints back and whose moves can be played.
#![no_main]

use antitb::Position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(position) = text.parse::<Position>() {
        assert_eq!(position.to_string().parse(), Ok(position));
        for m in position.moves() {
            let next = position.play(m).unwrap();
            assert_eq!(next.to_string().parse(), Ok(next));
        }
    }
});
