//! The network that comes with antitb.

use std::sync::OnceLock;

use super::Network;

#[cfg(not(target_family = "wasm"))]
pub(crate) static WEIGHTS: &[u8] = include_bytes!("weights.bin");
static NETWORK: OnceLock<Network> = OnceLock::new();

impl Network {
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn built_in() -> &'static Network {
        NETWORK.get_or_init(|| Network::read(WEIGHTS).expect("it has the right length"))
    }

    #[cfg(target_family = "wasm")]
    pub(crate) fn built_in() -> &'static Network {
        NETWORK.get().expect("the host installs it before any search")
    }

    /// The weights would be most of a WebAssembly module, so its host fetches them for the first search.
    #[cfg(target_family = "wasm")]
    pub fn install(self) {
        NETWORK.get_or_init(|| self);
    }
}
