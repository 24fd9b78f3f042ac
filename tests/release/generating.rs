//! The feature `generate`.

use std::path::PathBuf;
use std::sync::Mutex;

use antitb::{Error, Generator, Job, Material, Plan, Progress, Rules, Tablebase};

use crate::{Plain, ROOK, fen, folder_with, material};

const _: () = {
    let _: fn(Generator, usize) -> Generator = Generator::threads;
    let _: fn(Generator, u64) -> Generator = Generator::memory;
    let _: fn(&Generator, &[Material]) -> Result<Plan, Error> = Generator::plan;
    let _: fn(&Plan) -> &[Job] = Plan::jobs;
};

// These two ask no more of their arguments than the release did.
fn generator(folder: impl Into<PathBuf>, rules: Rules) -> Generator {
    Generator::new(folder, rules)
}

fn run(plan: &Plan, progress: impl Fn(Progress) + Sync) -> Result<(), Error> {
    plan.run(progress)
}

#[test]
fn the_types_of_the_generator_keep_their_traits() {
    implements!(Plan: Plain);
    implements!(Generator: Plain + Clone);
    implements!(Job, Progress: Plain + Copy);
}

#[test]
fn a_plan_builds_a_table_after_those_that_it_depends_on() {
    let (folder, wanted) = (folder_with(&[]), material("KvP"));
    let generator = generator(folder.path(), Rules::Lichess).threads(2).memory(1 << 30);
    let plan = generator.plan(&[wanted]).unwrap();
    assert_eq!(plan.jobs().len(), 6);
    let Job { material, sound, seconds, memory, disk, .. } = plan.jobs()[5];
    assert_eq!((material, sound), (wanted, false));
    assert!(seconds >= 0f64 && memory > 0u64 && disk > 0u64);

    let written = Mutex::new(Vec::<Material>::new());
    run(&plan, |Progress { material, finished, done, .. }| {
        assert!((0f64..1.001).contains(&done));
        if finished {
            written.lock().unwrap().push(material);
        }
    })
    .unwrap();
    assert!(written.into_inner().unwrap().contains(&wanted));
    assert!(generator.plan(&[wanted]).unwrap().jobs().iter().all(|job| job.sound));
    assert_eq!(Tablebase::open(folder.path(), Rules::Lichess).value(&fen(ROOK)).unwrap().dtz, 32);
}

#[test]
fn a_plan_spares_tables_of_other_rules_and_refuses_too_many_men() {
    let folder = folder_with(&["KvK.wdl", "KvK.dtz"]);
    let plan = |name| generator(folder.path(), Rules::Fics).plan(&[material(name)]);
    assert!(matches!(plan("KvK"), Err(Error::WrongRules { .. })));
    assert!(matches!(plan("KKKKKKKKvKKKKKKKK"), Err(Error::TooManyMen { men: 16, .. })));
}
