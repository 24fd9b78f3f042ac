//! Builds the first tables for a user who has no command line.

use antitb_generate::Generator;
use antitb_routes::{JobKind, Refusal, Request, Work};
use antitb_rules::Material;
use serde_json::json;

/// They take seconds, and little memory.
pub(super) const MEN: usize = 4;

/// Its progress is the share that is done. It goes on when the user leaves the page.
pub(super) fn build(Request { caller, .. }: Request) -> Result<Work, Refusal> {
    if !caller.may_build {
        return Err(Refusal::forbidden("this server builds nothing; run: antitb generate --men 4"));
    }
    Ok(Work::job(JobKind::Solve, |app, client| {
        let generator = Generator::new(app.tables.folder(), app.tables.rules()).dtw(true);
        let tell = |done: f64| client.tell(&json!({"progress": {"done": done}}));
        let plan = generator.plan(&Material::all(MEN));
        // The caller is one of the machine's own users, and so may be told its paths.
        plan.and_then(|plan| plan.run(|step| tell(step.done))).map_err(Refusal::server_fault)?;
        app.refresh();
        Ok(json!({"done": 1}))
    }))
}
