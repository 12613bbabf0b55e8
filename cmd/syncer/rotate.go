package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

const (
	afterBegin = `%s holds the old and the new credentials.
Restart the syncer, then Metacontroller, then run "syncer rotate finish".
`
	afterFinish = `%s holds only the new credentials.
Restart the syncer, then Metacontroller, and neither accepts the old ones.
`
)

func newRotateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rotate begin|finish",
		Short: "Replace the hook token and TLS certificate",
		Long: `Rotate replaces the credentials in the hook Secret in two steps, so that no hook
call fails. "begin" adds new ones beside the old, and "finish" drops the old.

After each step the syncer has to read the Secret, and then Metacontroller. The
syncer does so by itself, once the kubelet has refreshed its volume; a restart
saves guessing when. Metacontroller does so only when it starts.`,
		Example: `  for step in begin finish; do
    syncer rotate $step &&
    kubectl -n tailsyncer rollout restart deployment/tailsyncer &&
    kubectl -n tailsyncer rollout status deployment/tailsyncer &&
    kubectl -n tailsyncer rollout restart deployment/metacontroller &&
    kubectl -n tailsyncer rollout status deployment/metacontroller || break
  done`,
		ValidArgs: []string{"begin", "finish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}
	connect := bindInstallation(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		installation, err := connect()
		if err != nil {
			return err
		}
		step, advice := installation.BeginRotation, afterBegin
		if args[0] == "finish" {
			step, advice = installation.FinishRotation, afterFinish
		}
		if err := step(command.Context()); err != nil {
			return err
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), advice, installation.SecretName())
		return err
	}
	return command
}
