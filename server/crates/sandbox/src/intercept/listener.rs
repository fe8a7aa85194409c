//! Seccomp user notification: suspends another process at a system call and supplies the result.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use rustix::thread::CapabilitySet;
use seccompiler::{SeccompAction, SeccompRule};

use crate::backends::seccomp;

pub struct Listener(OwnedFd);

pub enum Response {
    /// The kernel executes the call.
    Proceed,
    /// The call returns this, and the kernel does nothing.
    Done(io::Result<()>),
}

impl Listener {
    /// Intercepts `calls` in the calling thread and its future children. Other threads are unaffected.
    pub fn install(calls: BTreeMap<i64, Vec<SeccompRule>>) -> io::Result<Self> {
        // seccompiler has no notify action, so `Trace` is compiled and then replaced. So is the action for
        // another architecture, which would kill an unconfined 32-bit program.
        let mut program = seccomp::compile(calls, SeccompAction::Trace(0)).map_err(io::Error::other)?;
        for step in program.iter_mut().filter(|step| u32::from(step.code) == libc::BPF_RET) {
            if [libc::SECCOMP_RET_TRACE, libc::SECCOMP_RET_KILL_PROCESS].contains(&step.k) {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        let filter = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // The kernel requires one of the two, and `no_new_privs` disables setuid programs.
        if !rustix::thread::capabilities(None)?.effective.contains(CapabilitySet::SYS_ADMIN) {
            rustix::thread::set_no_new_privs(true)?;
        }
        // SAFETY: `filter` points to `len` instructions in the kernel's layout, and the result is a new descriptor.
        unsafe {
            match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &filter) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(OwnedFd::from_raw_fd(descriptor as i32))),
            }
        }
    }

    /// Waits for the next call.
    pub fn receive(&self) -> io::Result<libc::seccomp_notif> {
        // SAFETY: the struct contains only integers. The kernel requires it to be zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request takes a `seccomp_notif`.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.map(|()| call)
    }

    /// False if the process that made call `id` has been killed.
    pub fn is_waiting(&self, mut id: u64) -> bool {
        // SAFETY: this request takes a `u64`.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }.is_ok()
    }

    pub fn respond(&self, id: u64, response: Response) {
        let (error, flags) = match response {
            Response::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Response::Done(Ok(())) => (0, 0),
            Response::Done(Err(error)) => (-error.raw_os_error().unwrap_or(libc::EINVAL), 0),
        };
        let mut response = libc::seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: this request takes a `seccomp_notif_resp`. It fails only if the calling process is gone.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) }.ok();
    }

    /// # Safety
    ///
    /// `T` must be the type that the kernel reads or writes for `request`.
    unsafe fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<()> {
        // SAFETY: `argument` is valid for the call, and the caller guarantees its type.
        let result = unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
