//! What `npm/index.js` wraps. `npm/index.d.ts` says what each method gives.

use antitb_rules::Position;
use antitb_tables::{Error, Tablebase};
use js_sys::{RangeError, Reflect};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Prober(Tablebase);

#[derive(Serialize)]
struct RootMove {
    uci: String,
    category: i32,
    dtz: i32,
    dtw: Option<i32>,
    certain: bool,
}

fn bad_input(reason: impl ToString) -> JsValue {
    RangeError::new(&reason.to_string()).into()
}

fn position(fen: &str) -> Result<Position, JsValue> {
    fen.parse().map_err(bad_input)
}

fn thrown(error: Error) -> JsValue {
    let thrown = js_sys::Error::new(&error.to_string());
    match error {
        Error::TooManyMen { .. } | Error::TooLargeFor { .. } => return bad_input(error),
        Error::Missing(file) => {
            let name = file.path.file_name().and_then(|name| name.to_str());
            let _ = Reflect::set(&thrown, &"file".into(), &name.into());
            thrown.set_name("MissingTableError");
        }
        _ => thrown.set_name("TableError"),
    }
    thrown.into()
}

#[wasm_bindgen]
impl Prober {
    #[wasm_bindgen(constructor)]
    pub fn new(folder: &str, rules: &str, memory: Option<usize>) -> Result<Prober, JsValue> {
        let tables = Tablebase::open(folder, rules.parse().map_err(bad_input)?);
        Ok(Prober(memory.into_iter().fold(tables, Tablebase::with_memory)))
    }

    pub fn wdl(&self, fen: &str) -> Result<i32, JsValue> {
        Ok(self.0.wdl(&position(fen)?).map_err(thrown)? as i32)
    }

    pub fn category(&self, fen: &str) -> Result<i32, JsValue> {
        Ok(self.0.category(&position(fen)?).map_err(thrown)? as i32)
    }

    pub fn dtz(&self, fen: &str) -> Result<i32, JsValue> {
        Ok(self.0.value(&position(fen)?).map_err(thrown)?.dtz)
    }

    pub fn dtw(&self, fen: &str) -> Result<i32, JsValue> {
        self.0.dtw_or_missing(&position(fen)?).map_err(thrown)
    }

    #[wasm_bindgen(js_name = rootMoves)]
    pub fn root_moves(&self, fen: &str, history: Vec<String>) -> Result<JsValue, JsValue> {
        let history = history.iter().map(|fen| position(fen)).collect::<Result<Vec<_>, _>>()?;
        let moves = self.0.root_moves(&position(fen)?, &history).map_err(thrown)?;
        let moves = Vec::from_iter(moves.into_iter().map(|m| RootMove {
            uci: m.mv.to_string(),
            category: m.category as i32,
            dtz: m.dtz,
            dtw: m.dtw,
            certain: m.certain,
        }));
        Ok(moves.serialize(&Serializer::json_compatible())?)
    }

    #[wasm_bindgen(js_name = bestLine)]
    pub fn best_line(&self, fen: &str) -> Result<Vec<String>, JsValue> {
        let line = self.0.best_line(&position(fen)?).map_err(thrown)?;
        Ok(line.iter().map(ToString::to_string).collect())
    }

    pub fn tables(&self) -> Result<Vec<String>, JsValue> {
        Ok(self.0.tables().map_err(thrown)?.iter().map(ToString::to_string).collect())
    }

    #[wasm_bindgen(js_name = completeMen)]
    pub fn complete_men(&self) -> Result<usize, JsValue> {
        self.0.complete_men().map_err(thrown)
    }

    pub fn refresh(&self) {
        self.0.refresh();
    }
}
