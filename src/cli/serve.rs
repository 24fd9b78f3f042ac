//! `antitb serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use antitb_routes::Settings;
use antitb_serve::{Allowances, Server};
use antitb_solve::memory::MemoryBudget;

use super::note::note;
use super::output::Output;
use super::{Exit, Failure, Options, books, proofs, units};

const DEFAULT_PORT: u16 = 9000;
/// Each of the four searches then has what one thread fills in about ten seconds.
const MEMORY: u64 = 768 << 20;
const MEMORY_WITHOUT_SEARCH: u64 = 128 << 20;

#[derive(clap::Args, Default)]
pub(super) struct Serve {
    /// Where to listen: HOST:PORT, or only one of them. Port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9000")]
    bind: String,
    /// For the tables, the proofs and the searches [default: 768M, or 128M if nobody can search]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory: Option<u64>,
    /// A proof, or a folder of them, for the explorer to use besides the 1.e3 repertoire
    #[arg(long, value_name = "DIR")]
    proofs: Vec<PathBuf>,
    /// A book, or any lines, to use besides the built-in book
    #[arg(long, value_name = "FILE")]
    book: Vec<PathBuf>,
    /// The explorer's search time for a position or a game, for every visitor; 0 searches nothing
    /// [default: 10 for this machine's own users on a loopback address, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = proofs::parse_seconds)]
    time: Option<Duration>,
}

impl Serve {
    pub(super) fn run(self, options: &Options) -> Result<Exit, Failure> {
        self.serve(&resolve(&self.bind)?, options, None)
    }

    /// Takes any port if the usual one is in use, and lets the page build tables. `started` hears the address.
    pub(super) fn for_double_click(
        options: &Options,
        started: impl Fn(&str),
    ) -> Result<Exit, Failure> {
        let addresses = [DEFAULT_PORT, 0].map(|port| (Ipv4Addr::LOCALHOST, port).into());
        let serve = Serve { bind: Ipv4Addr::LOCALHOST.to_string(), ..Serve::default() };
        serve.serve(&addresses, options, Some(&started))
    }

    fn serve(
        &self,
        addresses: &[SocketAddr],
        options: &Options,
        after_double_click: Option<&dyn Fn(&str)>,
    ) -> Result<Exit, Failure> {
        let count = options.tablebase(None).tables()?.len();
        let proofs = proofs::with_repertoire(&self.proofs, options.rules)?;
        let books = books::with_repertoire(&self.book, options.rules)?;
        let cannot_listen = |error| {
            let bind = &self.bind;
            Failure::finding(format_args!(
                "cannot listen on {bind}: {error}; choose another --bind"
            ))
        };
        let server = Server::bind(addresses).map_err(cannot_listen)?;
        let url = format!("http://{}/", server.address().map_err(cannot_listen)?);

        let (found, folder) =
            (units::counted(count as u64, "table", "tables"), options.tables.display());
        note(format_args!("Serving {found} from {folder} at {url} (Ctrl-C stops)"));
        if let Some(started) = after_double_click {
            started(&url);
        } else if count == 0 {
            note("Tables are picked up as they appear. Build some with: antitb generate --men 4");
        }
        if options.json {
            let mut output = Output::new();
            output.json(&serde_json::json!({ "url": url, "tables": count }))?;
            output.flush()?;
        }
        let report = |fault: &str| note(format_args!("error: {fault}"));
        let bytes = |default| self.memory.unwrap_or(default).try_into().unwrap_or(usize::MAX);
        let memory = match self.time.map_or(server.is_on_loopback(), |time| !time.is_zero()) {
            true => MemoryBudget::with_search(bytes(MEMORY), &proofs),
            false => MemoryBudget::without_search(bytes(MEMORY_WITHOUT_SEARCH), &proofs),
        };
        let allowed = Allowances { search_time: self.time, building: after_double_click.is_some() };
        let (folder, rules) = (options.tables.clone(), options.rules);
        server.run(Settings { folder, rules, memory, proofs, books, report }, allowed);
        Ok(Exit::Success)
    }
}

fn resolve(text: &str) -> Result<Vec<SocketAddr>, Failure> {
    let bare = text.trim().trim_start_matches("http://").trim_end_matches('/');
    let found = if let Ok(port) = bare.strip_prefix(':').unwrap_or(bare).parse::<u16>() {
        (Ipv4Addr::LOCALHOST, port).to_socket_addrs().map(Vec::from_iter)
    } else if let Ok(host) = bare.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(vec![SocketAddr::new(host, DEFAULT_PORT)])
    } else if bare.contains(':') || !bare.contains(char::is_alphabetic) {
        bare.to_socket_addrs().map(Vec::from_iter)
    } else {
        (bare, DEFAULT_PORT).to_socket_addrs().map(Vec::from_iter)
    };
    found.map_err(|error| {
        Failure::usage(format_args!("--bind {text:?} is no address like 127.0.0.1:9000: {error}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_lack_its_host_or_its_port() {
        let read = |text| resolve(text).unwrap()[0].to_string();
        for text in ["9000", ":9000", "127.0.0.1", "127.0.0.1:9000", "http://127.0.0.1:9000/"] {
            assert_eq!(read(text), "127.0.0.1:9000");
        }
        assert_eq!(["::1", "[::1]", "[::1]:9000"].map(read), ["[::1]:9000"; 3]);
        for text in ["", "70000", "127.0.0.1:70000", "127.0.0.1:port"] {
            assert_eq!(resolve(text).unwrap_err().exit, Exit::Usage, "{text}");
        }
    }
}
