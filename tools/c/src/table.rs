//! Calls about one whole table.

use std::ffi::c_char;

use antitb::{Material, MaterialError, SideStats};

use crate::status::{antitb_status, guard, input, output, text, Failure, ANTITB_ERROR_ARGUMENT};
use crate::tablebase::antitb_tablebase;

/// The positions of a table with one side to move, by their results at clock 0.
#[repr(C)]
pub struct antitb_side_stats {
    pub win: u64,
    pub cursed_win: u64,
    pub draw: u64,
    pub blessed_loss: u64,
    pub loss: u64,
    /// The largest distance to zeroing.
    pub max_dtz: u32,
}

/// It counts every placement on the full board. White has the men before the `v`.
#[repr(C)]
pub struct antitb_stats {
    pub white: antitb_side_stats,
    pub black: antitb_side_stats,
    /// The placements without a capture in which each side would do better to pass.
    pub zugzwangs: u64,
    /// The lengths of the files, or 0 for one that is missing.
    pub wdl_bytes: u64,
    pub dtz_bytes: u64,
    pub dtw_bytes: u64,
}

impl From<SideStats> for antitb_side_stats {
    fn from(side: SideStats) -> antitb_side_stats {
        let SideStats { win, cursed_win, draw, blessed_loss, loss, max_dtz, .. } = side;
        antitb_side_stats { win, cursed_win, draw, blessed_loss, loss, max_dtz }
    }
}

/// # Safety
/// `name` is null or points to a C string.
unsafe fn named(name: *const c_char) -> Result<Material, Failure> {
    // SAFETY: the caller's promise.
    let parsed = unsafe { text(name, "material") }?.to_string_lossy().parse();
    parsed.map_err(|error: MaterialError| Failure::new(ANTITB_ERROR_ARGUMENT, error))
}

/// Gives the counts of a table such as "KRvN".
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_table_stats(
    tablebase: *const antitb_tablebase,
    material: *const c_char,
    stats: *mut antitb_stats,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (tables, material, stats) = unsafe {
            (&input(tablebase, "tablebase")?.0, named(material)?, output(stats, "stats")?)
        };
        let antitb::Stats { white, black, zugzwangs, wdl_bytes, dtz_bytes, dtw_bytes, .. } =
            tables.stats(material)?;
        let (white, black) = (white.into(), black.into());
        stats.write(antitb_stats { white, black, zugzwangs, wdl_bytes, dtz_bytes, dtw_bytes });
        Ok(())
    })
}

/// Unpacks a table such as "KRvN" now, which spares later probes the work. `*fits` is false if the
/// memory given to antitb_open() has no room for it.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_preload(
    tablebase: *const antitb_tablebase,
    material: *const c_char,
    fits: *mut bool,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (tables, material, fits) =
            unsafe { (&input(tablebase, "tablebase")?.0, named(material)?, output(fits, "fits")?) };
        fits.write(tables.preload(material)?);
        Ok(())
    })
}
