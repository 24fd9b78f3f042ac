//! antitb in WebAssembly: the prober for the npm package, or the explorer's routes for the static site.

#[cfg(feature = "explorer")]
mod explorer;
mod files;
#[cfg(feature = "prober")]
mod prober;
