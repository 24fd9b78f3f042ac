//! The explorer's routes in a worker of the browser. `site/worker.js` calls them.

use std::path::Path;

use antitb_proof::Proof;
use antitb_routes::{
    App, Caller, Client, OWN_SEARCH_TIME, Query, ROUTES, Refusal, Request, Settings, Work,
};
use antitb_rules::{Material, Rules};
use antitb_solve::Network;
use antitb_solve::book::Book;
use antitb_solve::memory::MemoryBudget;
use antitb_support::files::file_system;
use serde_json::Value;
use wasm_bindgen::prelude::*;

/// A phone can spare this, and the search does not fill its share in the time that it has.
const MEMORY: usize = 128 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_row(row: &str);

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log(fault: &str);
}

/// The page. It cannot interrupt a worker that is busy, so it ends the worker when it leaves a job.
struct Page;

impl Client for Page {
    fn tell(&self, row: &Value) {
        post_row(&format!("{row}\n"));
    }

    fn has_gone(&self) -> bool {
        false
    }
}

#[wasm_bindgen]
pub struct Explorer {
    app: App,
    has_network: bool,
}

/// What the server would send.
#[wasm_bindgen(getter_with_clone)]
pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

#[wasm_bindgen]
impl Explorer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Explorer, JsError> {
        std::panic::set_hook(Box::new(|panic| log(&panic.to_string())));
        let (proofs, books) = (vec![Proof::open("e3.proof")?], vec![Book::repertoire()]);
        let (folder, memory) = ("tables".into(), MemoryBudget::with_search(MEMORY, &proofs));
        let settings =
            Settings { folder, rules: Rules::Lichess, memory, proofs, books, report: log };
        Ok(Explorer { app: App::new(settings, 1), has_network: false })
    }

    /// A job posts its rows as they come, and its reply has no body.
    pub fn answer(&mut self, route: &str, query: String, body: Vec<u8>) -> Reply {
        let caller =
            Caller { is_own_user: false, may_build: false, search_time: Ok(OWN_SEARCH_TIME) };
        match self.work(route, Request { query: Query(query), body, caller }) {
            Ok(body) => Reply { status: 200, body },
            Err(Refusal { status, reason }) => Reply { status: status.into(), body: reason.into() },
        }
    }
}

impl Explorer {
    fn work(&mut self, name: &str, request: Request) -> Result<Vec<u8>, Refusal> {
        let Some((_, route)) = ROUTES.iter().find(|route| route.0 == name) else {
            return Err(self.without_generator(name, &request.query)?);
        };
        // A table that could not be fetched may have come within reach.
        self.app.refresh();
        match route(request)? {
            Work::LookUp(look_up) => look_up(&self.app),
            Work::Job(_, job) => {
                if !self.has_network {
                    read_network()?.install();
                    self.has_network = true;
                }
                job.run(&self.app, &Page);
                Ok(Vec::new())
            }
        }
    }

    /// What to say in place of a route that needs the generator.
    fn without_generator(&self, route: &str, query: &Query) -> Result<Refusal, Refusal> {
        let table = query.optional("material")?.map(Material::table);
        let tables = self.app.tables.tables().map_err(|error| self.app.refuse(error))?;
        Ok(Refusal::forbidden(match (route, table) {
            ("cost", Some(table)) if tables.contains(&table) => {
                format!("table {table} is not on this device yet; it comes once you are online")
            }
            ("cost", Some(table)) => {
                format!("this site lacks table {table}; the antitb program can build it")
            }
            ("cost", None) => "the antitb program can build more tables".into(),
            _ => "this takes the antitb program, which can solve the table again".into(),
        }))
    }
}

fn read_network() -> Result<Network, Refusal> {
    let read = file_system().open(Path::new("weights.bin")).and_then(|file| {
        let mut bytes = vec![0; file.length()? as usize];
        file.read_at(&mut bytes, 0).map(|()| bytes)
    });
    let absent = "the search's network is not on this device yet; it comes once you are online";
    read.ok().and_then(|bytes| Network::read(&bytes)).ok_or(Refusal::server_fault(absent))
}
