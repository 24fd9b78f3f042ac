//! Reads and writes files so that neither a crash nor another program costs any work.

mod identity;
mod lock;
mod new_file;
mod readable;
mod system;
mod valuable;

pub use identity::{is_printed_to, is_same_file, open_regular};
pub use new_file::{
    NewFile, Seen, check_output, remove_abandoned_files, replace, replace_protected,
    scratch_folder, write_output,
};
#[cfg(target_family = "wasm")]
pub use readable::use_file_system;
pub use readable::{FileSystem, Readable, file_system};
pub use system::{is_stream, open_to_map, sync};
pub use valuable::Valuable;
