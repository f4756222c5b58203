//! What Rubble asks of the operating system: performance cores, thread priority, page size, heat and power.
//!
//! Most of it is asked only of macOS. This crate builds no C, so that code can be type-checked on any machine.

#[cfg(target_os = "macos")]
mod macos;

/// How hot the machine is, in the four states that macOS reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Thermal {
    /// Normal, or not known.
    #[default]
    Nominal,
    /// Warm; fans may be heard.
    Fair,
    /// Hot; the system is slowing the processor.
    Serious,
    /// So hot that it must cool down.
    Critical,
}

/// The thermal state now, and whether Low Power Mode is on.
pub fn heat_and_power() -> (Thermal, bool) {
    #[cfg(target_os = "macos")]
    return macos::heat_and_power();
    #[cfg(not(target_os = "macos"))]
    (Thermal::Nominal, false)
}

/// How many fast cores this process may use. A step waits for its slowest thread, so efficiency cores are left out.
pub fn performance_cores() -> usize {
    let all = std::thread::available_parallelism().map_or(1, usize::from);
    #[cfg(target_os = "macos")]
    let levels = macos::core_levels();
    #[cfg(not(target_os = "macos"))]
    let levels = [];
    fast_cores(&levels).map_or(all, |fast| fast.min(all))
}

/// Given the name and the number of each kind of core, from the fastest. Systems that give no names have at most one
/// fast kind.
fn fast_cores(levels: &[(String, usize)]) -> Option<usize> {
    let (fastest, others) = levels.split_first()?;
    let fast = others.iter().filter(|(name, _)| !name.is_empty() && name != "Efficiency");
    Some(fastest.1 + fast.map(|level| level.1).sum::<usize>()).filter(|&cores| cores > 0)
}

/// The architecture and, on x86, the maker of the processor: what PhysX's results depend on.
pub fn processor() -> String {
    #[cfg(target_arch = "x86_64")]
    let maker = {
        let id = std::arch::x86_64::__cpuid(0);
        String::from_utf8_lossy([id.ebx, id.edx, id.ecx].map(u32::to_le_bytes).as_flattened()).into_owned()
    };
    #[cfg(not(target_arch = "x86_64"))]
    let maker = "";
    format!("{} {maker}", std::env::consts::ARCH).trim().to_owned()
}

/// Tells the scheduler that a frame waits for this thread, so that it prefers a performance core.
pub fn hurry_this_thread() {
    #[cfg(target_os = "macos")]
    macos::hurry_this_thread();
}

/// Has Linux give the whole process no more huge pages, whose first touch can outlast a step. Only a program may
/// decide that, so the library never calls this.
pub fn refuse_huge_pages() {
    // A kernel that does not know the request leaves the program as it was.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_level_but_the_efficient_one_is_fast() {
        let fast = |levels: &[(&str, usize)]| {
            super::fast_cores(&levels.iter().map(|&(name, cores)| (name.to_owned(), cores)).collect::<Vec<_>>())
        };
        assert_eq!(fast(&[("Performance", 4), ("Efficiency", 6)]), Some(4));
        assert_eq!(fast(&[("Super", 6), ("Performance", 12)]), Some(18));
        assert_eq!(fast(&[("Super", 2), ("Performance", 4), ("Efficiency", 6)]), Some(6));
        assert_eq!([fast(&[("", 8), ("", 2)]), fast(&[])], [Some(8), None]);
    }
}
