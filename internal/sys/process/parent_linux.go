package process

import "syscall"

// dieWithParent ends the job's first process even if this one is killed outright.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
