//! Jobs that solve a table again, to find out what its files do not say.

use antitb_generate::Generator;
use antitb_routes::{Caller, Client, JobKind, Refusal, Work};
use antitb_rules::Material;
use antitb_tables::{Error, Tablebase};
use serde_json::Value;

/// Up to here a scan takes less than a second.
const QUICK_MEN: usize = 4;
/// Enough for any table of five men.
const MEMORY: u64 = 1 << 30;

/// A caller who may not have it is told the `command` that does the same.
pub(super) fn start(
    caller: &Caller,
    material: Material,
    command: String,
    scan: impl FnOnce(&Tablebase, &Generator, &dyn Client) -> Result<Value, Error> + Send + 'static,
) -> Result<Work, Refusal> {
    if let Err(reason) = caller.search_time
        && !(caller.is_own_user && material.men() <= QUICK_MEN)
    {
        return Err(Refusal::forbidden(format_args!("{reason} For this, run: {command}")));
    }
    Ok(Work::job(JobKind::Solve, move |app, client| {
        let (tables, pool) = (&app.job_tables, rayon::ThreadPoolBuilder::new().num_threads(1));
        let generator = Generator::new(tables.folder(), tables.rules()).threads(1).memory(MEMORY);
        let pool = pool.build().map_err(Refusal::server_fault)?;
        pool.install(|| scan(tables, &generator, client)).map_err(|error| match error {
            Error::DoesNotFit { .. } => Refusal::forbidden(format_args!(
                "this server does not go through so large a table; run: {command}"
            )),
            error => app.refuse(error),
        })
    }))
}
