package manifest

import "golang.org/x/sys/windows"

// belongsToAnother reports whether a file's owner is neither the user nor one of the user's groups. What an
// administrator creates belongs to the group of administrators, and on FAT everything belongs to everyone.
func belongsToAnother(path string) bool {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return true
	}
	owner, _, err := descriptor.Owner()
	if err != nil || owner == nil {
		return true
	}
	if user, err := windows.GetCurrentProcessToken().GetTokenUser(); err == nil && owner.Equals(user.User.Sid) {
		return false // Wine counts only groups as a membership
	}
	member, err := windows.Token(0).IsMember(owner) // 0 is the calling thread's token
	return err != nil || !member
}
