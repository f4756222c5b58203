#![allow(unsafe_code)]

use objc2_foundation::{NSProcessInfo, NSProcessInfoThermalState};

use crate::Thermal;

pub(crate) fn heat_and_power() -> (Thermal, bool) {
    let process = NSProcessInfo::processInfo();
    let thermal = match process.thermalState() {
        NSProcessInfoThermalState::Fair => Thermal::Fair,
        NSProcessInfoThermalState::Serious => Thermal::Serious,
        NSProcessInfoThermalState::Critical => Thermal::Critical,
        _ => Thermal::Nominal,
    };
    (thermal, process.isLowPowerModeEnabled())
}

/// Level 0 is the fastest kind of core.
pub(crate) fn performance_cores() -> Option<usize> {
    let (mut cores, mut bytes): (libc::c_int, usize) = (0, size_of::<libc::c_int>());
    let name = c"hw.perflevel0.physicalcpu";
    // SAFETY: the name is terminated, `bytes` is the size of `cores`, and nothing is set.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), (&raw mut cores).cast(), &mut bytes, std::ptr::null_mut(), 0) };
    (status == 0 && cores > 0).then_some(cores as usize)
}

pub(crate) fn hurry_this_thread() {
    // SAFETY: it takes no pointer. If it is refused, the thread keeps the class that it had.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_USER_INTERACTIVE, 0) };
}
