//! Reads tables and proofs through JavaScript.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use antitb_support::files::{FileSystem, Readable, use_file_system};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const FILES: &str = "
/** Each throws an error with the code ENOENT for what is not there. `read` gives the count of bytes read. */
export interface Files {
  length(path: string): number;
  read(path: string, offset: number, into: Uint8Array): number;
  list(folder: string): string[];
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Files")]
    pub type Files;

    #[wasm_bindgen(method, catch)]
    fn length(this: &Files, path: &str) -> Result<f64, js_sys::Error>;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Files, path: &str, offset: f64, into: &mut [u8])
    -> Result<usize, js_sys::Error>;

    #[wasm_bindgen(method, catch)]
    fn list(this: &Files, folder: &str) -> Result<Vec<String>, js_sys::Error>;
}

thread_local! {
    static HOST: OnceCell<Files> = const { OnceCell::new() };
}

/// Call it once, before anything else.
#[wasm_bindgen(js_name = useFiles)]
pub fn use_files(files: Files) {
    HOST.with(|host| _ = host.set(files));
    use_file_system(&Host);
}

fn ask<T>(call: impl FnOnce(&Files) -> Result<T, js_sys::Error>) -> io::Result<T> {
    HOST.with(|host| call(host.get().expect("it is set before it is used"))).map_err(|error| {
        let code = js_sys::Reflect::get(&error, &"code".into());
        let is_absent = code.is_ok_and(|code| code == "ENOENT");
        let kind = if is_absent { ErrorKind::NotFound } else { ErrorKind::Other };
        io::Error::new(kind, String::from(error.message()))
    })
}

struct Host;

impl FileSystem for Host {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn Readable>> {
        let file = HostFile(path.to_string_lossy().into());
        file.length().map(|_| Arc::new(file) as _)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let names = ask(|files| files.list(&folder.to_string_lossy()))?;
        Ok(names.into_iter().map(OsString::from).collect())
    }
}

struct HostFile(String);

impl Readable for HostFile {
    fn length(&self) -> io::Result<u64> {
        ask(|files| files.length(&self.0)).map(|length| length as u64)
    }

    fn read_at(&self, mut bytes: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            match ask(|files| files.read(&self.0, offset as f64, bytes))? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                read => (bytes, offset) = (&mut bytes[read..], offset + read as u64),
            }
        }
        Ok(())
    }
}
