//! The `antitb` command.

fn main() -> std::process::ExitCode {
    antitb::cli::main()
}
