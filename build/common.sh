# shellcheck shell=bash
# Sourced by the scripts beside it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
unpacked=$root/third_party/pthreadpool

# In order of preference: forky packages the Google fork.
suites=(forky trixie bookworm)
