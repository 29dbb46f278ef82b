#include "probes/machine/machine_id.h"

#include <gmock/gmock.h>

#include "probes/machine/machine.h"
#include "tests/support/fake_windows.h"

namespace gpuvet::machine_id_test {
namespace {

FakeHost node(const std::string& name, const std::string& id,
              const std::string& address = "02:01") {
  FakeHost host;
  host.add("/proc/sys/kernel/hostname", name + "\n");
  host.add("/etc/machine-id", id + "\n");
  host.add_folder("/sys/class/net/eth0/device");
  host.add("/sys/class/net/eth0/addr_assign_type", "0\n");
  host.add("/sys/class/net/eth0/address", address + "\n");
  return host;
}

TEST(MachineId, Sha256AgreesWithSha256sum) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256(std::string(56, 'a')),
            "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a");
}

TEST(MachineId, ClonesDifferAndANameAloneDoesNotGiveIt) {
  const Machine machine = probe_machine(node("n1", "aa"), {});
  EXPECT_EQ(machine.host_name, "n1");
  EXPECT_EQ(machine.id.size(), 12U);
  EXPECT_NE(read_machine_id(node("n2", "aa")), machine.id);
  EXPECT_NE(read_machine_id(node("n1", "bb")), machine.id);
  EXPECT_NE(read_machine_id(node("n1", "aa", "02:02")), machine.id);
  FakeHost bare;
  bare.add("/etc/hostname", "n1");
  EXPECT_EQ(read_machine_id(bare), "");
}

TEST(MachineId, ARebootOrARadioDoesNotChangeIt) {
  FakeHost host = node("n1", "aa");
  const std::string before = read_machine_id(host);
  host.add("/proc/sys/kernel/random/boot_id", "1234");
  host.add_folder("/sys/class/net/wlan0/device");
  host.add_folder("/sys/class/net/wlan0/wireless");
  host.add("/sys/class/net/wlan0/addr_assign_type", "0");
  host.add("/sys/class/net/wlan0/address", "00:00");
  EXPECT_EQ(read_machine_id(host), before);
}

TEST(MachineId, WindowsGivesNameIdAndBattery) {
  FakeWindows host;
  host.set("COMPUTERNAME", "DESKTOP-1");
  host.registry[R"(HKLM\SOFTWARE\Microsoft\Cryptography)"]["MachineGuid"] = "aa";
  host.state.on_battery = true;
  const Machine machine = probe_machine(host, {});
  EXPECT_EQ(machine.host_name, "DESKTOP-1");
  EXPECT_EQ(machine.id.size(), 12U);
  EXPECT_TRUE(machine.on_battery);
}

TEST(Battery, OnlyTheMachinesOwnCountsAndOnlyOffTheMains) {
  FakeHost host;
  const auto add = [&](const std::string& file, const char* value) {
    host.add("/sys/class/power_supply/" + file, value);
    return probe_machine(host, {}).on_battery;
  };
  add("mouse/type", "Battery\n");
  add("mouse/scope", "Device\n");
  EXPECT_FALSE(add("mouse/status", "Discharging\n"));
  add("BAT0/type", "Battery\n");
  EXPECT_TRUE(add("BAT0/status", "Discharging\n"));
  EXPECT_FALSE(add("AC/online", "1\n"));
}

}  // namespace
}  // namespace gpuvet::machine_id_test
