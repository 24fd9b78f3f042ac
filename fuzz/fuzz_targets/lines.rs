//! Any text is refused, or read as games that can be written as PGN and read again.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| antitb_lines::pgn::assert_round_trip(text));
