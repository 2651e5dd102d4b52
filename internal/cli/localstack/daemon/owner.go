package daemon

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// makeDataDir makes a private folder for a new cluster. PostgreSQL refuses to run as root, so
// root gives the folder to an unprivileged user.
func makeDataDir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil || os.Geteuid() != 0 {
		return err
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			uid, _ := strconv.Atoi(account.Uid)
			gid, _ := strconv.Atoi(account.Gid)
			return os.Chown(path, uid, gid)
		}
	}
	return errors.New(`PostgreSQL cannot run as root, and there is no user "postgres" or "nobody": run Feedline as an ordinary user`)
}

// runOn points a PostgreSQL program at a data folder. Under root it runs as the folder's owner,
// who may be unable to walk there, as below /root. On Linux it therefore gets the folder as an
// open file, which the caller closes, and no parent folder has to be opened up.
func runOn(cmd *exec.Cmd, data string) error {
	if os.Geteuid() == 0 {
		var stat syscall.Stat_t
		if err := syscall.Stat(data, &stat); err != nil {
			return fmt.Errorf("%s: %w", data, err)
		}
		if stat.Uid == 0 {
			return fmt.Errorf("%s belongs to root, and PostgreSQL cannot run as root: chown -R it to the user postgres", data)
		}
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
		if runtime.GOOS == "linux" {
			folder, err := os.Open(data)
			if err != nil {
				return err
			}
			data = fmt.Sprintf("/proc/self/fd/%d", 3+len(cmd.ExtraFiles))
			cmd.ExtraFiles = append(cmd.ExtraFiles, folder)
		}
	}
	cmd.Env = append(cmd.Env, "PGDATA="+data)
	return nil
}
