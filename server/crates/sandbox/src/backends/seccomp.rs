//! Denies the system calls that bypass file rules and namespaces.

use std::collections::BTreeMap;
use std::io;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// On x86-64 each call has a second number, for the x32 ABI.
const X32_BIT: i64 = 0x4000_0000;
const SOCKET_TYPE_MASK: u64 = 0xf;

/// The network namespace of the process.
#[derive(PartialEq)]
pub enum Network {
    Host,
    /// Its own namespace, with only loopback.
    Private,
}

pub fn restrict(network: Network) -> io::Result<()> {
    seccompiler::apply_filter(&build_filter(network).map_err(io::Error::other)?).map_err(io::Error::other)
}

fn build_filter(network: Network) -> Result<BpfProgram, BackendError> {
    let argument = |index, test, value: i32| SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64);
    // io_uring opens sockets without `socket`, and the kernel's keyrings hold credentials.
    let mut always = vec![libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    let mut denied = BTreeMap::new();
    if network == Network::Host {
        always.extend([libc::SYS_socket, libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev]);
        always.extend([libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl, libc::SYS_msgsnd, libc::SYS_msgrcv]);
        always.extend([libc::SYS_msgctl, libc::SYS_semop, libc::SYS_semtimedop, libc::SYS_semctl]);
    } else {
        // Unix sockets are not among these: a read-only mount does not stop a connection to one.
        let families = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
        let is_other = families.into_iter().map(|family| argument(0, SeccompCmpOp::Ne, family));
        denied.insert(libc::SYS_socket, vec![SeccompRule::new(is_other.collect::<Result<_, _>>()?)?]);
    }
    // Programs need socket pairs to talk to their children, but a datagram pair can send to any path.
    let is_type = |kind| SeccompRule::new(vec![argument(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind)?]);
    denied.insert(libc::SYS_socketpair, vec![is_type(libc::SOCK_DGRAM)?, is_type(libc::SOCK_RAW)?]);
    denied.extend(always.into_iter().map(|call| (call, Vec::new())));
    compile(denied, SeccompAction::Errno(libc::EPERM as u32))
}

/// All other calls are allowed.
pub fn compile(mut calls: BTreeMap<i64, Vec<SeccompRule>>, action: SeccompAction) -> Result<BpfProgram, BackendError> {
    if cfg!(target_arch = "x86_64") {
        calls.extend(calls.clone().into_keys().map(|call| (call | X32_BIT, Vec::new())));
    }
    SeccompFilter::new(calls, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()
}
