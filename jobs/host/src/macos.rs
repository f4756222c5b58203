#![allow(unsafe_code)]

use std::ffi::{CStr, CString};

use objc2::runtime::NSObjectProtocol;
use objc2::sel;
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
    // Rust builds for macOS 11, where asking would throw: Low Power Mode came with macOS 12.
    (thermal, process.respondsToSelector(sel!(isLowPowerModeEnabled)) && process.isLowPowerModeEnabled())
}

fn sysctl<const BYTES: usize>(name: String) -> Option<[u8; BYTES]> {
    let (name, mut value, mut bytes) = (CString::new(name).ok()?, [0; BYTES], BYTES);
    // SAFETY: the name is terminated, `bytes` is the size of `value`, and nothing is set.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), value.as_mut_ptr().cast(), &mut bytes, std::ptr::null_mut(), 0) };
    (status == 0).then_some(value)
}

/// The name of each kind of core, from the fastest, and how many there are.
pub(crate) fn core_levels() -> Vec<(String, usize)> {
    let level = |index: usize| {
        let cores = u32::from_ne_bytes(sysctl(format!("hw.perflevel{index}.physicalcpu"))?);
        let name = sysctl::<64>(format!("hw.perflevel{index}.name"));
        let name = name.and_then(|name| Some(CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into_owned()));
        Some((name.unwrap_or_default(), cores as usize))
    };
    let count = sysctl("hw.nperflevels".to_owned()).map_or(0, u32::from_ne_bytes);
    (0..count as usize).filter_map(level).collect()
}

pub(crate) fn hurry_this_thread() {
    // SAFETY: it takes no pointer. If it is refused, the thread keeps the class that it had.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_USER_INTERACTIVE, 0) };
}
