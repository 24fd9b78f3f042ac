//! What a double click on the program does: it shows the explorer in the browser.

use std::fs::{self, File, TryLockError};
use std::io;
#[cfg(not(target_os = "linux"))]
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::data_folder::{self, has_tables};
use super::note::note;
use super::options::DEFAULT_TABLES;
use super::serve::Serve;
use super::{Exit, Failure, Options};

/// A file manager names the program by its full path, and gives it no arguments. So may a chess GUI,
/// but that talks to it through pipes.
pub(super) fn has_happened() -> bool {
    let arguments = Vec::from_iter(std::env::args_os());
    matches!(&arguments[..], [program] if Path::new(program).is_absolute()) && is_from_a_desktop()
}

/// Linux's file managers open no terminal, and leave the program with nothing to read.
#[cfg(target_os = "linux")]
fn is_from_a_desktop() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_no_input =
        fs::read_link("/proc/self/fd/0").is_ok_and(|to| to == Path::new("/dev/null"));
    has_no_input && ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set)
}

/// PowerShell gives the full path too, but shares its console with the program.
#[cfg(windows)]
fn is_from_a_desktop() -> bool {
    unsafe extern "system" {
        fn GetConsoleProcessList(processes: *mut u32, room: u32) -> u32;
    }
    // SAFETY: it writes at most one number, and has room for that.
    io::stdin().is_terminal() && unsafe { GetConsoleProcessList(&mut 0, 1) } == 1
}

/// The Finder has a new terminal run the program.
#[cfg(not(any(target_os = "linux", windows)))]
fn is_from_a_desktop() -> bool {
    io::stdin().is_terminal()
}

pub(super) fn run(options: Options) -> Exit {
    explore(options).unwrap_or_else(|failure| {
        let exit = failure.report();
        // The window may close with the program.
        note("Press Enter to end.");
        let _ = io::stdin().read_line(&mut String::new());
        exit
    })
}

fn explore(mut options: Options) -> Result<Exit, Failure> {
    let no_home = || Failure::finding("this user has no folder for data; run: antitb serve");
    let (root, own) = data_folder::root().zip(data_folder::tables()).ok_or_else(no_home)?;
    let unwritable =
        |error| Failure::finding(format_args!("cannot write in {}: {error}", root.display()));
    // A second explorer would have another port, and the browser keeps practice apart by port.
    let lock = fs::create_dir_all(&root).and_then(|()| File::create(root.join("explorer.lock")));
    let (lock, address) = (lock.map_err(unwritable)?, root.join("explorer.address"));
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        // Without an address, the first is still starting and will open the page itself.
        let _ = fs::read_to_string(address).map(|url| show(&url));
        return Ok(Exit::Success);
    }
    let _ = fs::remove_file(&address);

    let usual = [options.tables, PathBuf::from(DEFAULT_TABLES)];
    options.tables = usual.into_iter().find(|folder| has_tables(folder)).unwrap_or(own);
    let page = if has_tables(&options.tables) { "" } else { "?tables" };
    Serve::for_double_click(&options, |url| {
        let _ = fs::write(&address, url);
        note("Leave this window open while you use the page. For the commands, run: antitb --help");
        show(&format!("{url}{page}"));
    })
}

fn show(url: &str) {
    if let Err(error) = open::that_detached(url) {
        note(format_args!("cannot start a browser ({error}); open {url} in one"));
    }
}
