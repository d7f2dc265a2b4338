// Making a device current for a while.
#pragma once

namespace axial::detail::kernels::cuda {

/// The device is current from its construction until `leave()`. It makes a context on no other device.
class DeviceSwitch {
 public:
  explicit DeviceSwitch(int device);

  void leave() const;

 private:
  int before_ = 0;
  bool had_context_ = true;
};

/// Runs `work()` with `device` current.
template <class Work>
void on_device(int device, const Work& work) {
  const DeviceSwitch current(device);
  try {
    work();
  } catch (...) {
    current.leave();
    throw;
  }
  current.leave();
}

}  // namespace axial::detail::kernels::cuda
