# While a device has the name, an object can be renamed or deleted. One that waits is served when the device goes.
- group ingress
- tailnet add-device db
- tailnet add-device old
- tailnet add-device doomed
- service db
- service renamed --host=old
- service doomed
- expect problem service/db DeviceHasName "rename or remove it"
- expect problem service/renamed DeviceHasName
- expect problem service/doomed DeviceHasName

- service renamed --host=new
- delete service/doomed
- expect ready service/renamed
- expect gone service/doomed vipservice/doomed vipservice/old
- tailnet delete-device db
- wait drift
- expect ready service/db
